-- A platform that tells Berth what it has. as_of is that of the newest view that was taken in.
CREATE TABLE sources (
  name text COLLATE "C" PRIMARY KEY,
  as_of timestamptz NOT NULL,
  synced_at timestamptz NOT NULL,
  synced_by text NOT NULL,
  hosts integer NOT NULL,
  consumers integer NOT NULL,
  rules json NOT NULL
);

-- source holds the source's name and what it added, so that a sync takes away only its own. It has no foreign key: the
-- next source to list something goes on from what a deleted one left.
ALTER TABLE providers ADD COLUMN state_origin json, ADD COLUMN source json;
ALTER TABLE consumers ADD COLUMN source json;
ALTER TABLE former_consumers ADD COLUMN source json;

CREATE INDEX consumers_source ON consumers ((source ->> 'name')) WHERE source ->> 'name' IS NOT NULL;
-- A name may be longer than a B-tree's entry.
CREATE INDEX consumers_name ON consumers USING hash ((labels ->> 'name')) WHERE labels ->> 'name' IS NOT NULL;
CREATE INDEX former_consumers_name ON former_consumers USING hash ((labels ->> 'name'))
  WHERE labels ->> 'name' IS NOT NULL;
