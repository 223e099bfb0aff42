"""Bringing a database's schema up to date, and walling its workspaces from each other."""

from importlib.util import find_spec
from pathlib import Path

from psycopg import Connection, sql

from forebear.model.errors import Refused

ROLE = "forebear_app"
"""All work on a workspace is done as this, since row-level security binds neither an owner nor a superuser."""
SETTING = "forebear.workspace"
_LOCK = 0x666F7265
_WALL = """
ALTER TABLE {0} ENABLE ROW LEVEL SECURITY;
CREATE POLICY wall ON {0} USING (workspace = current_setting({1}, true))
"""
_UNWALLED = """
SELECT relname, relrowsecurity FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p') AND attname = 'workspace'
AND NOT (relrowsecurity AND has_table_privilege(%s, pg_class.oid, 'SELECT'))
"""


def migrations() -> dict[int, Path]:
    return {int(path.name[:4]): path for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))}


def migrate(connection: Connection) -> None:
    """All or nothing, and one process at a time."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
        connection.execute("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY, at timestamptz)")
        done, known = {number for (number,) in connection.execute("SELECT number FROM migrations")}, migrations()
        if newer := done - known.keys():
            raise Refused(f"The database has schema {max(newer)}, from a newer Forebear. Upgrade this one to use it.")
        for number in sorted(known.keys() - done):
            connection.execute(known[number].read_bytes())
            connection.execute("INSERT INTO migrations VALUES (%s, now())", (number,))
        _migrate_queue(connection)
        _wall(connection)


def _migrate_queue(connection: Connection) -> None:
    """procrastinate brings a whole schema and the steps between its versions, but keeps no record of them."""
    if not (package := find_spec("procrastinate")) or not package.origin:
        raise Refused("The server needs procrastinate. Install Forebear with its `server` extra.")
    folder = Path(package.origin).with_name("sql")
    connection.execute("CREATE TABLE IF NOT EXISTS procrastinate_migrations (name text PRIMARY KEY)")
    done = {name for (name,) in connection.execute("SELECT name FROM procrastinate_migrations")}
    known = {path.name for path in folder.glob("migrations/*.sql")}
    if done - known:
        raise Refused("The database's job queue is from a newer procrastinate. Upgrade this one to use it.")
    due = sorted(known - done)
    for path in [folder / "migrations" / name for name in due] if done else [folder / "schema.sql"]:
        connection.execute(path.read_bytes())
    connection.execute("INSERT INTO procrastinate_migrations SELECT unnest(%s::text[])", (due,))


def _wall(connection: Connection) -> None:
    """At every start, because a backup holds no roles."""
    role = sql.Identifier(ROLE)
    if not connection.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", (ROLE,)).fetchone():
        connection.execute(sql.SQL("CREATE ROLE {0} NOLOGIN; GRANT {0} TO CURRENT_USER").format(role))
    tables = connection.execute(_UNWALLED, (ROLE,)).fetchall()
    for name, has_policy in tables:
        table, setting = sql.Identifier(name), sql.Literal(SETTING)
        if not has_policy:
            connection.execute(sql.SQL(_WALL).format(table, setting))
        connection.execute(sql.SQL("GRANT SELECT, INSERT, UPDATE, DELETE ON {} TO {}").format(table, role))
    if tables:
        connection.execute(sql.SQL("GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {}").format(role))
