SELECT count(*) FROM db.t
