// Forms whose markup says what they send: each field under its name.

import { isShadowedForm } from "../facts/dom.js";
import { isNativeField, isSubmitButton } from "../facts/kinds.js";
import { isPassword } from "../facts/passwords.js";
import { element } from "../model/identity.js";
import { watches } from "../watch/operations.js";
import { openWrite } from "../write/current.js";

const MAX_NAMES = 200;

/** A page may hash a password as it sends it. @param {Element} el @param {HTMLFormElement} form */
const isPostedBy = (el, form) => isNativeField(el) && el.form === form && !!el.name && !isPassword(el);

/** The name under which the field that was just written is posted, with every text written before it. */
export function postedName() {
  const { el } = openWrite().control;
  const form = isNativeField(el) ? el.form : null;
  const texts = [el, ...[...watches.values()].filter(({ kind }) => kind === "text").map((watch) => watch.el)];
  const isPosted =
    !!form && !isShadowedForm(form) && form.matches("[method=post i]") && texts.every((each) => isPostedBy(each, form));
  return isPosted ? el.getAttribute("name") : null;
}

/** The names that go with that field, where this button sends its form. @param {{id: number}} request */
export function namesPostedBy({ id }) {
  const [button, { el }] = [element(id), openWrite().control];
  const form = isNativeField(el) ? el.form : null;
  if (!form || !isSubmitButton(button) || Reflect.get(button, "form") !== form) return null;
  const isSent = (/** @type {Element} */ field) =>
    !field.matches("button,:disabled,[type=submit],:is([type=checkbox],[type=radio]):not(:checked)");
  const names = [...Reflect.get(HTMLFormElement.prototype, "elements", form)]
    .filter(isSent)
    .flatMap((field) => field.getAttribute("name") || []);
  return [...new Set(names)].slice(0, MAX_NAMES);
}
