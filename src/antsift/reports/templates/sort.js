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

// Each figure gets a link that saves it, with the page's styles, as a file of its own.
addEventListener("DOMContentLoaded", () => {
  const figures = document.querySelectorAll("svg.plot:not(.narrow), svg.effect:not(.key)");
  figures.forEach((figure, place) => {
    const link = document.createElement("a");
    link.className = "save";
    link.textContent = "Save as SVG";
    link.download = `figure-${place + 1}.svg`;
    link.href = "#";
    link.addEventListener("click", () => {
      const copy = figure.cloneNode(true);
      const style = document.createElementNS(figure.namespaceURI, "style");
      style.textContent = document.querySelector("style").textContent;
      copy.prepend(style);
      copy.classList.remove("wide");
      copy.style.fontFamily = getComputedStyle(figure).fontFamily;
      const text = new XMLSerializer().serializeToString(copy);
      link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    });
    (figure.closest("figure, article") ?? figure.parentNode).append(link);
  });
});
