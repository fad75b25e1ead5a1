// Selects, checkboxes and radios.

/** @param {{id: number, value?: string | null, label?: string | null, highlight: boolean}} request */
function selectOption({ id, value, label = null, highlight }) {
  const target = element(id);
  const el = controlFor(target, "select");
  if (!(el instanceof HTMLSelectElement))
    throw wrongKind(target, "a <select>", "For a custom list, click it and then click the option.");
  requireUsable(el);
  requireUncovered(el);
  const options = [...el.options];
  const found = options.filter((option) =>
    label === null ? option.value === value : squeeze(option.label) === squeeze(label),
  );
  if (!found.length) {
    const listed = options
      .slice(0, 30)
      .map((option) => `${quote(shorten(option.label, 40))} (value ${quote(shorten(option.value, 40))})`);
    throw new Refusal(
      "target_not_found",
      `${describe(el)} has no option with that ${label === null ? "value" : "label"}; it has ${listed.join(", ") || "none"}${options.length > 30 ? ", …" : ""}`,
      { transient: true },
    );
  }
  if (found.some((option) => option.value !== found[0].value))
    throw new Refusal(
      "ambiguous_target",
      `${found.length} options have that label. Give value: ${found
        .slice(0, 10)
        .map((option) => quote(shorten(option.value, 40)))
        .join(" or ")}.`,
    );
  const option = found.find((candidate) => !candidate.matches(":disabled"));
  if (!option) throw notYet(`the option ${quote(found[0].label)} is disabled`);
  if (highlight) ring(el);
  beginAction();
  el.focus();
  for (const other of options) other.selected = other === option;
  announce(el);
  return { id: idOf(el), value: option.value, description: describe(el) };
}

/** @param {{id: number}} request */
function readSelect({ id }) {
  const el = writtenElement(id);
  return el instanceof HTMLSelectElement ? [...el.selectedOptions].map((option) => option.value) : null;
}

/** Finds the checkbox or radio meant: with `value`, the one of the target's group that has it. @param {{id: number, value?: string | null}} request */
function findToggle({ id, value = null }) {
  const selector =
    "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed],[role=checkbox],[role=radio],[role=switch]";
  const target = element(id);
  let el = controlFor(target, selector);
  if (value !== null) {
    const named = el instanceof HTMLInputElement && el.name ? el : null;
    const group = named
      ? queryAll("input").filter(
          (other) => isToggleInput(other) && other.name === named.name && other.form === named.form,
        )
      : [...(el?.closest("[role=radiogroup]") ?? target).querySelectorAll(selector), ...(el ? [el] : [])];
    el =
      group.find((other) => other.getAttribute("value") === value) ??
      group.find((other) => nameOf(other, roleOf(other)) === value) ??
      null;
    if (!el)
      throw new Refusal(
        "target_not_found",
        `no choice in that group has the value or label ${quote(shorten(value, 60))}`,
        { transient: true },
      );
  }
  if (!el) throw wrongKind(target, "a checkbox, radio or switch", "Use click.");
  return { id: idOf(el), state: checkedState(el), isRadio: roleOf(el).endsWith("radio"), description: describe(el) };
}

/** @param {{id: number}} request */
function toggleState({ id }) {
  const el = writtenElement(id);
  return el ? checkedState(el) : null;
}
