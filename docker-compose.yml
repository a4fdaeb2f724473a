# A FalkorDB for a team, or in place of the embedded one. See docs/teams.md.
services:
  falkordb:
    image: falkordb/falkordb:v4.22.1
    restart: unless-stopped
    ports:
      - "127.0.0.1:${FALKORDB_PORT:-6379}:6379"
    environment:
      BROWSER: "0"
      REDIS_ARGS: >-
        --requirepass ${FALKORDB_PASSWORD:?Set FALKORDB_PASSWORD to a password of letters and digits}
        --appendonly yes --appendfsync everysec --auto-aof-rewrite-min-size 4mb
      # CMD_INFO would copy every query's text into a stream.
      FALKORDB_ARGS: CMD_INFO no
    volumes:
      - falkordb-data:/var/lib/falkordb/data

volumes:
  falkordb-data:
