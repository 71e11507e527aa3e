// Appended to an audit page by long-checks: uses it as a person would, and leaves the verdict in its title.
{
  const section = document.getElementById("findings");
  const rows = () => [...section.querySelectorAll("tr[tabindex]")];
  const check = (holds, what) => { if (!holds) throw new Error(what); };
  const enter = (control, value) => {
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const inOrder = (keys) => keys.every((key, index) => index === 0 || keys[index - 1] <= key);
  const total = Number(section.querySelector(".count").textContent);
  const [size, , , method] = section.querySelectorAll("th");

  try {
    check(rows().length === Math.min(total, PAGE_SIZE), "one page of rows is shown");
    check(section.querySelector(".details .lanes i"), "the first finding is open, with a timeline");
    rows()[0].click();
    check(!section.querySelector(".details"), "a click closes it");
    if (total > PAGE_SIZE) {
      section.querySelector(".more").click();
      check(rows().length > PAGE_SIZE, "more rows can be shown");
    }

    size.click();
    check(inOrder(rows().map((row) => -row.cells[0].dataset.value)), "sizes sort downwards");
    method.click();
    method.click();
    const names = rows().map((row) => row.cells[3].textContent.toLowerCase());
    check(inOrder(names.toReversed()), "a second click reverses the order");

    enter(section.querySelector("input"), names[0]);
    check(rows().length > 0 && rows().every((row) => row.textContent.toLowerCase().includes(names[0])), "the filter narrows");
    enter(section.querySelector("input"), "no such thing anywhere");
    check(rows().length === 0, "the filter can leave nothing");
    enter(section.querySelector("input"), "");
    const rule = section.querySelector("select[data-key=rule]");
    enter(rule, rule.options[1].value);
    check(rows().length > 0 && rows().every((row) => row.dataset.rule === rule.value), "a rule can be chosen");

    rows().forEach((row) => row.click());
    check(section.querySelectorAll(".details figure").length === rows().length, "every finding has a timeline");
    check(!document.querySelector("img"), "markup in the input stays text");
    check(performance.getEntriesByType("resource").length === 0, "nothing is fetched");
    document.title = `passed with ${total} findings`;
  } catch (error) {
    document.title = `failed: ${error.message}`;
  }
}
