"""What every page must do, checked in Chromium at a phone's width and a desktop's."""

import re

WIDTHS = (390, 1400)
_FIGURE = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+%?|%)(?! interval| range)")
_MEASURE = """() => {
  for (const section of document.querySelectorAll("details")) section.open = true;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const shown = (element) => element.getClientRects().length > 0;
  const pixels = (text) => {
    const { a, b } = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
  };
  const clipped = (text) => {
    const inner = text.getBoundingClientRect();
    const outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2;
  };
  const brokenWords = (cell) =>
    [...cell.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).flatMap((node) =>
      [...node.data.matchAll(/\\b[A-Za-z]{2,20}\\b/g)].filter((word) => {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
      }).map((word) => word[0]));
  const texts = all("svg text").filter(shown);
  return {
    overflow: Math.max(0, document.documentElement.scrollWidth - innerWidth),
    small_text: texts.filter((text) => pixels(text) < 9).map((text) => text.textContent),
    clipped_text: texts.filter(clipped).map((text) => text.textContent),
    broken_words: all("th, td").filter(shown).flatMap(brokenWords),
    bitmaps: document.images.length,
    cut_tables: all(".scroll")
      .filter((box) => innerWidth < 500 && box.scrollWidth > box.clientWidth + 1)
      .map((box) => box.querySelector("tr").textContent),
  };
}"""


def check_page(browser_page, html, widths=WIDTHS):
    """Assert that `html` is legible and whole without scripts, and agrees with itself."""
    context = browser_page.context.browser.new_context(java_script_enabled=False, offline=True)
    page, requests = context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(html)
    for width in widths:
        page.set_viewport_size({"width": width, "height": 844})
        faults = {name: found for name, found in page.evaluate(_MEASURE).items() if found}
        assert not faults, f"at {width} px: {faults}"
    headline = " ".join(page.locator(".lead").all_inner_texts())
    tables = " ".join(page.locator("th, td").all_inner_texts())
    context.close()
    assert headline
    assert not requests, requests
    unsupported = set(_FIGURE.findall(headline)) - set(_FIGURE.findall(tables))
    assert not unsupported, f"in the headline but in no table: {unsupported}"
