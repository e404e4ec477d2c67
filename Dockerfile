FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/db db
COPY --from=build /app/openapi openapi
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/berth
USER node
WORKDIR /home/node
EXPOSE 8778
ENTRYPOINT ["berth"]
CMD ["serve"]
