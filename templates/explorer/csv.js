// The table as a file that both pandas and Excel read rightly.
import { element } from "./dom.js";

const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel does not read UTF-8

// Text that starts like a formula gets a leading quote, so that a spreadsheet does not run it.
function textField(text) {
  return `"${text.replace(/^(?=\s*[=+@-])/, "'").replaceAll('"', '""')}"`;
}

function numberField(number) {
  return number === undefined ? "" : String(number).replace("Infinity", "inf");
}

// Each header of the file, with how to get its field. A range has two.
function fieldsOf(column) {
  const field = (at) => (row) => {
    const { text, numbers } = column.cell(row);
    if (column.isNumeric) return numberField(numbers[at]);
    return column.isUnknown(row) ? "" : textField(text);
  };
  return column.csvKeys.map((header, at) => [header, field(at)]);
}

// A number says less than its cell on the screen, so the column beside it comes too where it adds something.
function withBeside(table, column, rows) {
  const beside = table.column(column.beside);
  const saysMore = (row) => beside.cell(row).rank >= 0 && beside.cell(row).text !== column.cell(row).text;
  return beside && rows.some(saysMore) ? [column, beside] : [column];
}

export function download(table, { rows, columns }, name) {
  const fields = new Map(columns.flatMap((column) => withBeside(table, column, rows)).flatMap(fieldsOf));
  const lines = [[...fields.keys()], ...rows.map((row) => [...fields.values()].map((field) => field(row)))];
  const file = new Blob([BYTE_ORDER_MARK, ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: `${name}.csv` }).click();
}
