// A form in each application, with rows that differ in every column. `stored` gives what the application holds of a
// row, as its cells in their order. `typed` are the columns that are no choice.
import { check, click, fill, press, select, waitFor } from "./agent.mjs";
import { DJANGO, REDMINE, ROUNDCUBE } from "./office.mjs";
import { PHPMYADMIN, WORDPRESS } from "./servers.mjs";
import { erpSql, officeSql, PASSWORD, sql, wikitext } from "./stored.mjs";

const pick = (items, nth) => items[nth % items.length];
const dayOf = (nth) => `2027-${String(1 + (nth % 12)).padStart(2, "0")}-${13 + nth}`;
const cellsOf = (line) => line.split(/[|\t]/);
const filled = (row, ...columns) => columns.map((column) => fill(column, row[column]));

export const TRYTON = {
  address: "8400/",
  steps: [
    fill("User name", "admin"),
    click("Login"),
    fill("input[type=password]:not([style*=none])", PASSWORD),
    press("Enter"),
    waitFor("Sales"),
  ],
};

export const forms = [
  {
    name: "Django",
    login: DJANGO,
    address: "8303/admin/shop/expense/add/",
    row: (nth, code) => ({
      Receipt: code,
      Title: `${pick(["Taxi", "Ferry & bus", "午餐"], nth)} ${nth + 30}`,
      Day: dayOf(nth),
      Amount: `${nth + 11}.5`,
      Kind: pick(["Travel", "Meals", "办公用品"], nth),
      Customer: pick(["Acme 4", "北京办事处", "Delta & Sons 3"], nth),
      Billable: pick(["yes", "no"], nth),
    }),
    typed: ["Receipt", "Title", "Day", "Amount"],
    steps: (row) => [
      ...filled(row, "Receipt", "Title", "Day", "Amount"),
      select("Kind", row.Kind),
      select("Customer", row.Customer),
      check("Billable", row.Billable === "yes"),
      click("Save"),
      waitFor("was added successfully"),
    ],
    stored: ({ Receipt }) =>
      cellsOf(
        officeSql(
          "django",
          `select receipt, title, day, amount, kind, name, iif(billable, 'yes', 'no')
        from shop_expense join shop_customer c on c.id = customer_id where receipt = '${Receipt}'`,
        ),
      ),
  },
  {
    name: "Redmine",
    login: REDMINE,
    address: "8301/projects/move/issues/new",
    row: (nth, code) => ({
      Subject: `Move ${code}`,
      Description: `It weighs ${nth + 300} kg.`,
      "Due date": dayOf(nth).replace("2027", "2030"),
      Priority: pick(["High", "Low", "Urgent"], nth),
      "Cost centre": "研发部",
      "PO number": `PO-${1000 + nth}`,
    }),
    typed: ["Subject", "Description", "Due date", "PO number"],
    steps: (row) => [
      ...filled(row, "Subject", "Description", "Due date"),
      select("Priority", row.Priority),
      select("Cost centre", row["Cost centre"]),
      ...filled(row, "PO number"),
      click("Create"),
      waitFor("created"),
    ],
    stored: ({ Subject }) =>
      cellsOf(
        officeSql(
          "redmine",
          `select subject, description, due_date, e.name, centre.value, po.value from issues i
        join enumerations e on e.id = priority_id join custom_values centre on centre.customized_id = i.id and centre.value = '研发部'
        join custom_values po on po.customized_id = i.id and po.value like 'PO-%' where subject = '${Subject}'`,
        ),
      ),
  },
  {
    name: "Roundcube",
    login: ROUNDCUBE,
    address: "8302/?_task=addressbook",
    row: (nth, code) => ({
      "First Name": pick(["Ada", "Wei", "Åse"], nth),
      "Last Name": `Lund ${code}`,
      Email: `${code}@example.invalid`,
    }),
    typed: ["First Name", "Last Name", "Email"],
    steps: (row) => [
      click("Create"),
      ...filled(row, "First Name", "Last Name", "Email"),
      click("Save"),
      waitFor("Successfully saved"),
    ],
    stored: ({ Email }) =>
      cellsOf(officeSql("roundcube", `select firstname, surname, email from contacts where email = '${Email}'`)),
  },
  {
    name: "WordPress",
    login: WORDPRESS,
    address: "8101/wp-admin/edit-tags.php?taxonomy=post_tag",
    row: (nth, code) => ({ Name: `Harbour ${code}`, Slug: `s-${code}`, Description: `All about quay ${nth + 20}` }),
    typed: ["Name", "Slug", "Description"],
    steps: (row) => [...filled(row, "Name", "Slug", "Description"), click("Add New Tag"), waitFor("Tag added")],
    stored: ({ Name }) =>
      cellsOf(
        sql(
          `select name, slug, description from wordpress.wp_terms natural join wordpress.wp_term_taxonomy where name = '${Name}'`,
        ),
      ),
  },
  {
    name: "MediaWiki",
    address: "8102/index.php?title=Log&action=edit&section=new&vehidebetadialog=1",
    row: (nth, code) => ({ Subject: `Visit ${code}`, Text: `The crane lifted ${nth + 40} tons.` }),
    typed: ["Subject", "Text"],
    steps: (row) => [
      fill("Subject", row.Subject),
      fill("#wpTextbox1", row.Text),
      click("#wpSave"),
      waitFor(row.Subject),
    ],
    stored: ({ Subject }) =>
      [...wikitext("Log").matchAll(new RegExp(`== (${Subject}) ==\\s+(.*)`, "g"))].flatMap((found) => found.slice(1)),
  },
  {
    name: "phpMyAdmin",
    login: PHPMYADMIN,
    address: "8103/index.php?route=/table/change&db=shop&table=parts",
    row: (nth, code) => ({ sku: code, label: `螺栓 M${nth + 6}`, qty: String(140 + nth) }),
    typed: ["sku", "label", "qty"],
    steps: (row) => [
      ...Object.values(row).map((cell, at) => fill(`#field_${at + 1}_3`, cell)),
      click("#buttonYes"),
      waitFor("1 row inserted"),
    ],
    stored: ({ sku }) => cellsOf(sql(`select * from shop.parts where sku = '${sku}'`)),
  },
  {
    name: "Tryton",
    login: TRYTON,
    address: "8400/?new#erp/model/party.party",
    row: (nth, code) => ({
      Name: `Firm ${code}`,
      City: pick(["Oslo", "杭州", "Kiel"], nth),
      Country: pick(["Norway", "China", "Germany"], nth),
      Categories: pick(["Retail;Wholesale", "Wholesale;政府", "Retail;政府"], nth),
    }),
    typed: ["Name", "City"],
    steps: (row) => [
      click("New"),
      ...filled(row, "Name", "City"),
      select("Country", row.Country),
      select("Categories", row.Categories.split(";")),
      click("Save"),
      waitFor("Record saved"),
    ],
    stored: ({ Name }) =>
      cellsOf(
        erpSql(`select p.name, city, country.name, (select group_concat(name, ';') from (select k.name from party_category k
        join party_category_rel r on r.category = k.id where r.party = p.id order by k.name)) from party_party p
        join party_address a on a.party = p.id left join country_country country on country.id = a.country where p.name = '${Name}'`),
      ),
  },
];

export function rowsOf(form, count) {
  const batch = Date.now().toString(36).slice(-6);
  return Array.from({ length: count }, (_, nth) => form.row(nth, `${batch}-${nth}`));
}
