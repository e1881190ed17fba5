-- The model that the user let read, although digest.use_model does not.
ALTER TABLE digest_disclosures ADD COLUMN approved_for TEXT NOT NULL DEFAULT '';
