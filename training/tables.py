"""A recipe's results."""

from pydantic import BaseModel

Rows = dict[str, dict[str, float]]
"""Row name to column name to figure."""


class Table(BaseModel):
    title: str
    rows: Rows
    note: str = ""
    """The data, and whatever else limits the figures' meaning."""
    published: Rows = {}
    """The paper's figures, on the paper's data."""

    def markdown(self) -> str:
        published = {f"published: {name}": row for name, row in self.published.items()}
        rows = self.rows | published
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        cells = [["", *columns]] + [
            [name, *(f"{round(row[column], 4):g}" if column in row else "" for column in columns)]
            for name, row in rows.items()
        ]
        widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = [f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells]
        return "\n".join([f"## {self.title}", "", *lines, "", self.note]).rstrip() + "\n"
