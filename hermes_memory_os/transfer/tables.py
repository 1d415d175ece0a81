from sqlalchemy import Column, Table

from hermes_memory_os.storage.schema import Name, metadata

# One for each thing that an import has brought in. It holds no text, and stays when the thing is erased.
import_receipts = Table(
    "import_receipts", metadata, Column("namespace", Name, primary_key=True), Column("digest", Name, primary_key=True)
)
