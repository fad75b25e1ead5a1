// Native selects.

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
