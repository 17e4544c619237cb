-- Which model the stored vectors came from. The default is the fingerprint of MiniLM int8.
-- `vectors_since` is the change at which all earlier vectors were dropped.
ALTER TABLE database_info
    ADD model text NOT NULL DEFAULT 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    ADD dimensions integer NOT NULL DEFAULT 384,
    ADD vectors_since bigint NOT NULL DEFAULT 0;
