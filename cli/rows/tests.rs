use super::*;

const FIELDS: &[Field<'static>] = &[
    Field { id: "name", label: "Supplier name", is_verbatim: false },
    Field { id: "account_no", label: "Account", is_verbatim: false },
    Field { id: "password", label: "Password", is_verbatim: true },
];
const CLEAN: [[&str; 2]; 2] = [["Anvil, Lane", "00123"], ["Héron", "12345678901234567890"]];

fn table_of(file: impl AsRef<[u8]>) -> Result<Table, RowsError> {
    read(file.as_ref(), FIELDS, &Format::default())
}

fn values(file: impl AsRef<[u8]>) -> Vec<[String; 2]> {
    let table = table_of(file).unwrap();
    let places = ["name", "account_no"].map(|id| table.header.columns.iter().position(|column| column == id).unwrap());
    table.rows.iter().map(|row| places.map(|place| row.cells[place].clone())).collect()
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_ones_rows() {
    let long = CLEAN[1][1];
    for file in [
        format!("name,account_no\n\"Anvil, Lane\",00123\nHéron,{long}"),
        format!("\u{feff}NAME;Account No\r\nAnvil, Lane;00123\r\n;\r\nHéron;{long}\r\n\r\n"),
        format!("sep=;\nSuppliers, \"new\" ones;;\n\nSupplier name;Account;\nAnvil, Lane;00123;\nHéron;{long};\n"),
        format!("account-no\tnote\tname\r00123\t\tAnvil, Lane\r{long}\tx\tHéron\r"),
        format!("name | account_no\nAnvil, Lane | 00123\nname | account_no\nHéron | {long}\n"),
        format!("name, account_no\n\"Anvil, Lane\",=\"00123\"\n Héron , \"{long}\"\n"),
        format!(
            "{{\"name\": \"Anvil, Lane\", \"account_no\": \"00123\"}}\n\n{{\"Account\": {long}, \"Name\": \"Héron\", \"x\": [1]}}\n"
        ),
    ] {
        assert_eq!(values(&file), CLEAN, "{file}");
    }
    let utf16: Vec<u8> = format!("\u{feff}name\taccount_no\nAnvil, Lane\t00123\nHéron\t{long}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(values(utf16), CLEAN);
}

#[test]
fn rows_are_numbered_as_a_spreadsheet_shows_them() {
    let table = table_of("Title\n\nname,account_no\n\"two\nlines\",1\n\n\nb,2\n").unwrap();
    assert_eq!(table.rows.iter().map(|row| row.number).collect::<Vec<_>>(), [4, 7]);
    assert_eq!(table.rows[0].cells[0], "two\nlines");
}

#[test]
fn a_password_keeps_its_spaces() {
    assert_eq!(table_of("name,password\n a , b \n").unwrap().rows[0].cells, ["a", " b "]);
}

#[test]
fn what_cannot_be_read_with_certainty_is_refused_by_its_cause() {
    let column = || "account_no".to_owned();
    let cases: [(&[u8], RowsError); 12] = [
        (b"name,account_no\nAnvil, Lane,1\n", RowsError::TooManyCells(2)),
        (b"name\nAnvil, Lane\n", RowsError::TooManyCells(2)),
        (b"name,account_no\na,\"1\nb,2\n", RowsError::Misquoted(2)),
        (b"name,account_no\n\"Anvil\" Lane,1\n", RowsError::Misquoted(2)),
        (b"a,1\nname,account_no\nz,2\n", RowsError::AboveHeader { row: 1, header: 2 }),
        (b"name,Name\na,b\n", RowsError::ColumnTwice("name".into())),
        (b"name;account_no\na;1,23457E+15\n", RowsError::Rounded { row: 2, column: column() }),
        (b"name,account_no\na,#N/A\n", RowsError::ErrorCell { row: 2, column: column() }),
        (b"name\nH\xe9ron\n", RowsError::NotText),
        (b"{\"account_no\": [1]}", RowsError::Nested { row: 1, column: column() }),
        (b"[{\"name\": \"a\"}]", RowsError::JsonArray),
        (b"a,1\nb,2\n", header::missing(FIELDS)),
    ];
    for (file, error) in cases {
        assert_eq!(table_of(file).err(), Some(error), "{}", String::from_utf8_lossy(file));
    }
    assert_eq!(table_of(format!("name\n{}", ",a".repeat(MAX_COLUMNS))).err(), Some(RowsError::TooLarge));
}

#[test]
fn a_workbooks_number_is_what_was_typed() {
    let cases = [
        (123.0, "00000", "00123"),
        (123456789.0, r"000\-00\-0000", "123-45-6789"),
        (123456789012345.0, "General", "123456789012345"),
        (0.1 + 0.2, "General", "0.3"),
        (12.5, "0.00", "12.50"),
        (12.345, "0.00", "12.345"),
        (12.5, "0", "12.5"),
        (-1234.5, "\"$\"#,##0.00", "-1234.5"),
        (1.26, "0.0 \"kg\"", "1.26"),
        (12.5, "0.00 \"USD\"", "12.50"),
        (12.0, "\"CHF \"0", "12"),
        (7.0, "\"INV-\"0000", "INV-0007"),
        (1234567.0, r"000\.000\-00", "012.345-67"),
        (0.07, "0%", "7%"),
        (0.075, "0%", "7.5%"),
    ];
    cases.iter().for_each(|&(value, format, typed)| assert_eq!(workbook::number(value, format), typed, "{format}"));
    assert!(is_rounded(&workbook::number(1234567890123450000.0, "0")));
}

#[test]
fn a_workbook_gives_the_sheet_with_the_header() {
    use rust_xlsxwriter::{ExcelDateTime, Format as Style, Workbook};

    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me first").unwrap();
    let sheet = workbook.add_worksheet().set_name("Rows").unwrap();
    sheet.write(0, 1, "Suppliers").unwrap().write_row(2, 1, ["Name", "Account No"]).unwrap();
    sheet
        .write(3, 1, CLEAN[0][0])
        .unwrap()
        .write_with_format(3, 2, 123, &Style::new().set_num_format("00000"))
        .unwrap();
    sheet.write_row(5, 1, CLEAN[1]).unwrap();
    let day = ExcelDateTime::from_ymd(2024, 2, 1).unwrap();
    sheet.write(6, 1, true).unwrap().write_with_format(6, 2, &day, &Style::new().set_num_format("dd/mm/yy")).unwrap();
    assert_eq!(values(workbook.save_to_buffer().unwrap()), [CLEAN[0], CLEAN[1], ["TRUE", "2024-02-01"]]);

    workbook.add_worksheet().set_name("More").unwrap().write_row(0, 0, ["name", "account_no"]).unwrap();
    let file = workbook.save_to_buffer().unwrap();
    assert_eq!(table_of(&file).err(), Some(RowsError::SeveralSheets(vec!["Rows".into(), "More".into()])));
    assert_eq!(read(&file, FIELDS, &Format { sheet: Some("rows"), separator: None }).unwrap().rows[1].number, 6);
}

#[test]
fn a_merged_cell_counts_for_each_of_its_rows_and_an_uncalculated_formula_for_none() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook
        .add_worksheet()
        .write_row(0, 0, ["name", "account_no"])
        .unwrap()
        .write_column(1, 1, ["1", "2"])
        .unwrap();
    sheet.merge_range(1, 0, 2, 0, "Anvil", &rust_xlsxwriter::Format::new()).unwrap();
    assert_eq!(values(workbook.save_to_buffer().unwrap()), [["Anvil", "1"], ["Anvil", "2"]]);

    // openpyxl wrote this one, with `=1+1` in B2.
    let error = RowsError::Uncalculated { row: 2, column: "account_no".into() };
    assert_eq!(table_of(include_bytes!("uncalculated.xlsx")).err(), Some(error));
}
