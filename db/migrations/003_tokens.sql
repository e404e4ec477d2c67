-- Berth's own API tokens. A secret is 256 random bits, so a plain SHA-256 of it cannot be searched back.
-- Revoking a token deletes its row.

CREATE TABLE api_tokens (
  name text COLLATE "C" PRIMARY KEY,
  secret_hash text COLLATE "C" NOT NULL UNIQUE,
  roles text[] NOT NULL,
  project_id text,
  created_at timestamptz NOT NULL DEFAULT now(),
  created_by text NOT NULL,
  expires_at timestamptz
);
