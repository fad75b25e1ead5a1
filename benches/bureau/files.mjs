// Makes small documents of each kind that a bureau attaches to its notices.
import { crc32 } from "node:zlib";

/** An archive whose members are stored as they are. @param {Record<string, string | Buffer>} members */
export function zip(members) {
  /** @param {[number, 2 | 4][]} fields */
  const numbers = (...fields) =>
    Buffer.concat(fields.map(([value, bytes]) => Buffer.from(new Uint32Array([value]).buffer, 0, bytes)));
  /** @type {Buffer[]} */ const files = [];
  /** @type {Buffer[]} */ const directory = [];
  const sizeOf = (/** @type {Buffer[]} */ parts) => Buffer.concat(parts).length;
  for (const [path, contents] of Object.entries(members)) {
    const [name, body] = [Buffer.from(path), Buffer.from(contents)];
    const shared = Buffer.concat([
      numbers([20, 2], [0x800, 2], [0, 2], [0x210000, 4], [crc32(body), 4], [body.length, 4], [body.length, 4]),
      numbers([name.length, 2], [0, 2]),
    ]);
    directory.push(numbers([0x02014b50, 4], [20, 2]), shared, Buffer.alloc(10), numbers([sizeOf(files), 4]), name);
    files.push(numbers([0x04034b50, 4]), shared, name, body);
  }
  const count = Object.keys(members).length;
  const end = numbers(
    [0x06054b50, 4],
    [0, 4],
    [count, 2],
    [count, 2],
    [sizeOf(directory), 4],
    [sizeOf(files), 4],
    [0, 2],
  );
  return Buffer.concat([...files, ...directory, end]);
}

const LINE_CHARS = 28;
/** As a printer wraps them. @param {string} text */
const linesOf = (text) => text.match(new RegExp(`.{1,${LINE_CHARS}}`, "gu")) ?? [];

/** A page that is null is a scan. @param {(string | null)[]} pages */
export function pdf(pages) {
  const hex = (/** @type {string} */ line) => Buffer.from(line, "utf16le").swap16().toString("hex");
  const stream = (/** @type {string} */ head, /** @type {string} */ body) =>
    `<<${head}/Length ${body.length}>>\nstream\n${body}\nendstream`;
  const drawing = (/** @type {string | null} */ text) =>
    text === null
      ? "595 0 0 842 0 0 cm /Scan Do"
      : `BT /Song 15 Tf 27 TL 80 780 Td ${linesOf(text)
          .map((line) => `<${hex(line)}> Tj T*`)
          .join(" ")} ET`;
  const font = "/BaseFont/STSong-Light/Type/Font";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, nth) => `${5 + 2 * nth} 0 R`).join(" ")}]>>`,
    `<<${font}/Subtype/Type0/Encoding/UniGB-UCS2-H/DescendantFonts[<<${font}/Subtype/CIDFontType0/DW 1000/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>>>]>>`,
    stream("/Type/XObject/Subtype/Image/Width 2/Height 2/ColorSpace/DeviceGray/BitsPerComponent 8", "azza"),
    ...pages.flatMap((text, nth) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</Song 3 0 R>>/XObject<</Scan 4 0 R>>>>/Contents ${6 + 2 * nth} 0 R>>`,
      stream("", drawing(text)),
    ]),
  ];
  let [file, table] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  objects.forEach((object, nth) => {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${nth + 1} 0 obj\n${object}\nendobj\n`;
  });
  return Buffer.from(
    `${file}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`,
  );
}

const OPEN_XML = "http://schemas.openxmlformats.org";
/** @param {string} type @param {string} target */
const relationship = (type, target) =>
  `<Relationships xmlns="${OPEN_XML}/package/2006/relationships"><Relationship Id="r1" Type="${OPEN_XML}/officeDocument/2006/relationships/${type}" Target="${target}"/></Relationships>`;
/** @param {string} main @param {string} kind @param {Record<string, string>} parts */
const officeFile = (main, kind, parts) =>
  zip({
    "[Content_Types].xml": `<Types xmlns="${OPEN_XML}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/><Override PartName="/${main}" ContentType="application/vnd.openxmlformats-officedocument.${kind}.main+xml"/></Types>`,
    "_rels/.rels": relationship("officeDocument", main),
    ...parts,
  });

/** @param {string} text */
export const docx = (text) =>
  officeFile("word/document.xml", "wordprocessingml.document", {
    "word/document.xml": `<w:document xmlns:w="${OPEN_XML}/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:body></w:document>`,
  });

/** @param {string} text */
export const xlsx = (text) =>
  officeFile("xl/workbook.xml", "spreadsheetml.sheet", {
    "xl/workbook.xml": `<workbook xmlns="${OPEN_XML}/spreadsheetml/2006/main" xmlns:r="${OPEN_XML}/officeDocument/2006/relationships"><sheets><sheet name="清单" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationship("worksheet", "sheet.xml"),
    "xl/sheet.xml": `<worksheet xmlns="${OPEN_XML}/spreadsheetml/2006/main"><sheetData><row r="1"><c r="A1"><v>1</v></c><c r="B1" t="inlineStr"><is><t>${text}</t></is></c></row></sheetData></worksheet>`,
  });

/** @param {string} text */
export const rtf = (text) =>
  Buffer.from(`{\\rtf1\\ansi ${[...text].map((c) => `\\u${c.charCodeAt(0)}?`).join("")}\\par}`);

/** @param {string} text */
export function ofd(text) {
  const space = 'xmlns:ofd="http://www.ofdspec.org/2016"';
  const line = (/** @type {string} */ words, /** @type {number} */ nth) =>
    `<ofd:TextObject Boundary="28 ${30 + 10 * nth} 157 6" Size="5.6"><ofd:TextCode X="0" Y="5" DeltaX="g ${words.length - 1} 5.6">${words}</ofd:TextCode></ofd:TextObject>`;
  return zip({
    "OFD.xml": `<ofd:OFD ${space}><ofd:DocBody><ofd:DocRoot>Doc_0/Document.xml</ofd:DocRoot></ofd:DocBody></ofd:OFD>`,
    "Doc_0/Document.xml": `<ofd:Document ${space}><ofd:Pages><ofd:Page ID="1" BaseLoc="Pages/Page_0/Content.xml"/></ofd:Pages></ofd:Document>`,
    "Doc_0/Pages/Page_0/Content.xml": `<ofd:Page ${space}><ofd:Content><ofd:Layer>${linesOf(text).map(line).join("")}</ofd:Layer></ofd:Content></ofd:Page>`,
  });
}
