// Sorts a table by the header that is pressed. A cell's data-key stands in for its text.
for (const header of document.querySelectorAll("table.sortable th")) {
  const table = header.closest("table");
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const collator = new Intl.Collator(undefined, { numeric: true });
    const rows = [...table.tBodies[0].rows].map((row) => {
      const cell = row.cells[header.cellIndex];
      return { row, text: cell.textContent, key: parseFloat(cell.dataset.key) };
    });
    rows.sort(
      (a, b) =>
        isNaN(a.key) - isNaN(b.key) ||
        sign * (isNaN(a.key) ? collator.compare(a.text, b.text) : a.key - b.key),
    );
    const body = document.createElement("tbody");
    for (const { row } of rows) body.append(row.cloneNode(true));
    table.tBodies[0].replaceWith(body);
  });
}
