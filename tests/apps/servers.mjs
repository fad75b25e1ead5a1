// WordPress, MediaWiki and phpMyAdmin, checked in their databases.
import assert from "node:assert/strict";
import { click, fill, select, waitFor } from "./agent.mjs";
import { eventually, PASSWORD, sql, wikitext } from "./stored.mjs";

const stamp = () => Date.now().toString(36);

async function signIn(agent, address, user, [name, password, button]) {
  await agent.open(address);
  await agent.batch(fill(name, user), fill(password, PASSWORD), click(button));
  agent.begin();
}

const signInToWordPress = (agent) =>
  signIn(agent, "8101/wp-login.php", "admin", ["#user_login", "#user_pass", "#wp-submit"]);
export const signInToPhpMyAdmin = (agent) => signIn(agent, "8103/", "tester", ["Username", "Password", "Log in"]);

export const jobs = [
  {
    name: "WordPress: a quick edit",
    budget: { calls: 3, chars: 5000 },
    async run(agent) {
      sql("update wordpress.wp_posts set post_title = 'Hello world!', post_status = 'publish' where ID = 1");
      await signInToWordPress(agent);
      await agent.open("8101/wp-admin/edit.php");
      await agent.call("snapshot", { find: "Hello world" });
      await agent.batch(
        click("Quick Edit", { within: "Hello world!" }),
        fill("Title", "Hello harbour"),
        select("Status", "Pending Review"),
        click("Update"),
      );
      const stored = () => sql("select post_title, post_status from wordpress.wp_posts where ID = 1");
      await eventually(() => assert.equal(stored(), "Hello harbour\tpending"));
    },
  },
  {
    name: "WordPress: emptying one block leaves the others",
    async run(agent) {
      const blocks = ["One", "Two", "Three"].map((text) => `<!-- wp:paragraph --><p>${text}</p><!-- /wp:paragraph -->`);
      sql(
        `update wordpress.wp_posts set post_content = '${blocks.join("")}' where ID = 2; delete from wordpress.wp_postmeta where meta_key = '_edit_lock'`,
      );
      await signInToWordPress(agent);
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
    async run(agent) {
      const before = wikitext("Handbook");
      const [old, day] = [/inspected every \w+/.exec(before)[0], `inspected every ${stamp()}`];
      await agent.open("8102/index.php?title=Handbook&action=edit&vehidebetadialog=1");
      await agent.batch(
        { action: "edit", target: "#wpTextbox1", old, new: day },
        fill("Summary", "Another day"),
        click("Save changes"),
      );
      assert.equal(wikitext("Handbook"), before.replace(old, day));
    },
  },
  {
    name: "MediaWiki: the same in its visual editor",
    async run(agent) {
      const [old, day] = [/inspected every \w+/.exec(wikitext("Handbook"))[0], `inspected every ${stamp()}`];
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
    async run(agent) {
      const sku = stamp();
      await signInToPhpMyAdmin(agent);
      await agent.open("8103/index.php?route=/database/sql&db=shop");
      await agent.batch(
        fill("#sqlqueryform .CodeMirror", `insert into parts\n  values ('${sku}', '螺栓 (M6)', 40)`),
        click("Go"),
        waitFor("1 row inserted"),
      );
      assert.equal(sql(`select label, qty from shop.parts where sku = '${sku}'`), "螺栓 (M6)\t40");
    },
  },
];
