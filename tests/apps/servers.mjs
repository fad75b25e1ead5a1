// WordPress, MediaWiki and phpMyAdmin, checked in their databases.
import assert from "node:assert/strict";
import { click, fill, select, waitFor } from "./agent.mjs";
import { eventually, PASSWORD, sql, wikitext } from "./stored.mjs";

const stamp = () => Date.now().toString(36);

/** Each gives an address, the selectors of its fields with their values, and that of its button. */
export const WORDPRESS = {
  address: "8101/wp-login.php",
  fields: [
    ["#user_login", "admin"],
    ["#user_pass", PASSWORD],
  ],
  button: "#wp-submit",
};
export const PHPMYADMIN = {
  address: "8103/",
  fields: [
    ["#input_username", "tester"],
    ["#input_password", PASSWORD],
  ],
  button: "#input_go",
};

function anotherDay() {
  const before = wikitext("Handbook");
  return { before, old: /inspected every +\w+/.exec(before)[0], day: `inspected every ${stamp()}` };
}

export const jobs = [
  {
    name: "WordPress: a quick edit",
    budget: { calls: 3, chars: 5000 },
    id: "quickEdit",
    login: WORDPRESS,
    prepare: () =>
      sql("update wordpress.wp_posts set post_title = 'Hello world!', post_status = 'publish' where ID = 1"),
    async run(agent) {
      await agent.open("8101/wp-admin/edit.php");
      await agent.call("snapshot", { find: "Hello world" });
      await agent.batch(
        click("Quick Edit", { within: "Hello world!" }),
        fill("Title", "Hello harbour"),
        select("Status", "Pending Review"),
        click("Update"),
      );
    },
    check: () =>
      assert.equal(
        sql("select post_title, post_status from wordpress.wp_posts where ID = 1"),
        "Hello harbour\tpending",
      ),
  },
  {
    name: "WordPress: emptying one block leaves the others",
    login: WORDPRESS,
    async run(agent) {
      const blocks = ["One", "Two", "Three"].map((text) => `<!-- wp:paragraph --><p>${text}</p><!-- /wp:paragraph -->`);
      sql(
        `update wordpress.wp_posts set post_content = '${blocks.join("")}' where ID = 2; delete from wordpress.wp_postmeta where meta_key = '_edit_lock'`,
      );
      await agent.open("8101/wp-admin/post.php?post=2&action=edit");
      await agent.batch(waitFor("Three"));
      if ((await agent.call("snapshot", { find: "Close dialog" })).includes("button"))
        await agent.call("click", { target: "Close dialog" });
      await agent.batch(fill("p[data-block]:nth-of-type(2)", ""), click("Update"), waitFor("Page updated"));
      assert.match(
        sql("select post_content from wordpress.wp_posts where ID = 2"),
        /<p>One<\/p>.*<p><\/p>.*<p>Three<\/p>/s,
      );
    },
  },
  {
    name: "MediaWiki: one word of a long page",
    id: "wiki",
    prepare: anotherDay,
    async run(agent, { old, day }) {
      await agent.open("8102/index.php?title=Handbook&action=edit&vehidebetadialog=1");
      await agent.call("snapshot", { mode: "compact" });
      await agent.batch(
        { action: "edit", target: "#wpTextbox1", old, new: day },
        fill("Summary", "Another day"),
        click("Save changes"),
      );
    },
    check: ({ before, old, day }) => assert.equal(wikitext("Handbook"), before.replace(old, day)),
  },
  {
    name: "MediaWiki: the same in its visual editor",
    prepare: anotherDay,
    async run(agent, { old, day }) {
      const editor = ".ve-ce-attachedRootNode[contenteditable=true]";
      await agent.open("8102/index.php?title=Handbook&veaction=edit&vehidebetadialog=1");
      await agent.batch(
        waitFor("Save changes…"),
        { action: "edit", target: editor, old, new: day },
        click("Save changes…"),
        click("Save changes", { within: "Save your changes" }),
      );
      await eventually(() => assert.ok(wikitext("Handbook").includes(`${day}.`)));
    },
  },
  {
    name: "phpMyAdmin: a query in its code editor",
    id: "query",
    login: PHPMYADMIN,
    prepare(sku = stamp()) {
      return { sku, query: `insert into parts\n  values ('${sku}', '螺栓 (M6)', 40)` };
    },
    async run(agent, { query }) {
      await agent.open("8103/index.php?route=/database/sql&db=shop");
      await agent.call("snapshot", { mode: "compact" });
      await agent.batch(fill("#sqlqueryform .CodeMirror", query), click("Go"), waitFor("1 row inserted"));
    },
    check: ({ sku }) => assert.equal(sql(`select label, qty from shop.parts where sku = '${sku}'`), "螺栓 (M6)\t40"),
  },
];
