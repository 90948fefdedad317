use super::*;

const CLEAN: &str = "City,Note,Sales\nZürich,\"a, b\",12\nMálaga,café crème,3\n";

fn shown(bytes: &[u8]) -> Vec<Vec<String>> {
    let table = page(bytes, None, 0).unwrap();
    let header = table.columns.into_iter().map(|column| column.name);
    [vec![header.collect()], table.rows].concat()
}

fn sorted(text: &str, descending: bool) -> (Vec<String>, String) {
    let sort = TableSort {
        column: 0,
        descending,
    };
    let table = page(text.as_bytes(), Some(sort), 0).unwrap();
    let cells = table.rows.into_iter().map(|row| row[0].clone());
    (cells.collect(), table.sorted_as.unwrap())
}

#[test]
fn a_file_gives_the_same_table_however_it_was_saved() {
    let tabs = "City\tNote\tSales\r\nZürich\ta, b\t12\r\nMálaga\tcafé crème\t3";
    let utf16 = format!("\u{feff}{tabs}");
    let saved: Vec<Vec<u8>> = vec![
        format!("\u{feff}{CLEAN}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', ",,\n,,,,\n\n").into(),
        format!("Sales by city\n\n{CLEAN}\u{1a}").into(),
        format!("Sales by city,,\n{CLEAN}").into(),
        tabs.into(),
        CLEAN.replace(',', ", ").replace("a,  b", "a, b").into(),
        tabs.replace('\t', ";").into(),
        tabs.replace('\t', " | ").into(),
        format!("sep=:\n{}", tabs.replace('\t', ":")).into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        // Windows-1252, which has these letters where Unicode does.
        CLEAN.chars().map(|letter| letter as u8).collect(),
    ];
    let expected = [
        ["City", "Note", "Sales"],
        ["Zürich", "a, b", "12"],
        ["Málaga", "café crème", "3"],
    ];
    for bytes in saved {
        assert_eq!(shown(&bytes), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn no_cell_is_lost_from_a_long_row_a_title_or_a_single_column() {
    assert_eq!(
        shown(b"a,b\n1\n2,\"x\ny\",3\n4,5"),
        [
            ["a", "b", ""],
            ["1", "", ""],
            ["2", "x\ny", "3"],
            ["4", "5", ""]
        ]
    );
    assert_eq!(shown(b"name\none\ntwo"), [["name"], ["one"], ["two"]]);
    assert_eq!(shown(b"a,\n1,2\n3,4")[0], ["a", ""]);
    assert_eq!(shown(b"a, b\n1, \"so, \"\"hi\"\"\"")[1][1], "so, \"hi\"");
    let titled = page(b"Sales\na,b\n1,2", None, 0).unwrap();
    assert_eq!(titled.caption, ["Sales"]);
}

#[test]
fn a_quotation_mark_in_a_file_with_tabs_may_be_plain_text() {
    for cell in ["\"Hi\" he said", "\"Unclosed"] {
        let text = format!("a\tb\n1\t{cell}\n2\tx\n");
        assert_eq!(
            shown(text.as_bytes()),
            [["a", "b"], ["1", cell], ["2", "x"]]
        );
    }
    assert_eq!(shown(b"a\tb\n1\t\"x\ny\"\n")[1], ["1", "x\ny"]);
}

#[test]
fn a_column_is_sorted_by_what_it_means_and_says_how() {
    for (delimiter, in_order, reading) in [
        (',', "4-|(3)|-2.5|$0.75|9 kg|1e2|1,200.50|n/a", "numbers"),
        (
            ';',
            "0,5|9|10,25 €|1.200|1 300,5",
            "numbers with a decimal comma",
        ),
        (',', "0,125|2,5|10", "numbers with a decimal comma"),
        (',', "2025-12-31|2026-01-02 9:00|2026-01-02 10:00", "dates"),
        (',', "2 Feb 2026|Mar 1, 2026|1 April 2026", "dates"),
        (',', "02/01/2026|13/01/2026|01/02/2026", "dates, day first"),
        (';', "02.01.2026|01.02.2026", "dates, day first"),
        (
            ',',
            "1/2/2026 9:00 AM|1/2/2026 1:00 PM|2/1/2026",
            "dates, month first",
        ),
        (',', "apple|Éclair|fig 2|Fig 10", "text"),
        (',', "2 GB|900 kB", "text"),
        (',', "9.9.9.9|10.20.30.100|192.168.10.200", "text"),
        (
            ',',
            "2026-01-02T10:00:00.25Z|2026-01-02T10:00:00.5Z",
            "dates",
        ),
    ] {
        let in_order: Vec<_> = in_order.split('|').map(str::to_owned).collect();
        let line = |cell: &String| format!("\"{cell}\"{delimiter}x\n");
        let lines: String = in_order.iter().rev().map(line).collect();
        let text = format!("a{delimiter}b\n{lines}");

        assert_eq!(sorted(&text, false), (in_order, reading.to_owned()));
    }
}

#[test]
fn empty_cells_come_last_in_both_directions() {
    let text = "a,b\n,x\n1,x\n2,x\n";

    assert_eq!(sorted(text, false).0, ["1", "2", ""]);
    assert_eq!(sorted(text, true).0, ["2", "1", ""]);
}

#[test]
fn the_whole_file_is_sorted_before_it_is_paged() {
    let lines: String = (1..=250).map(|number| format!("{number}\n")).collect();
    let sort = TableSort {
        column: 0,
        descending: true,
    };
    let table = page(format!("n\n{lines}").as_bytes(), Some(sort), 200).unwrap();

    assert_eq!((table.total, table.rows.len()), (250, 50));
    assert_eq!(table.rows[0], ["50"]);
}

#[test]
fn what_is_no_table_is_refused_with_its_cause() {
    let refusal = |bytes: &[u8]| page(bytes, None, 0).unwrap_err().message;

    assert!(refusal(b"PK\x03\x04\0\0xl/").contains("save it from the spreadsheet"));
    assert!(refusal(b"a,b\n1,2\n3,\"open\n4,5\n").contains("line 3"));
    assert!(refusal("x,".repeat(501).as_bytes()).contains("over 500 columns"));
    assert!(refusal(&vec![b'x'; 9 << 20]).contains("over 8 MB"));
}
