-- {until, reason}, after a start for which the platform had no capacity. A sync rewrites the document, and leaves this.
ALTER TABLE templates ADD COLUMN passed_over jsonb;
