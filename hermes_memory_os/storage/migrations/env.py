"""Run by `hermes_memory_os.storage.migrate`, on its connection and inside its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
