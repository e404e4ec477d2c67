/** Other services' consumers share Nova's providers, and look like dead servers to it. */
export const NOVA_TYPES = ['unknown', 'INSTANCE', 'MIGRATION'];
