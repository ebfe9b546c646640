//! Where the table ends and its sources and footnotes begin. A row that could be data is data.

use super::heading::{Content, Heading};
use super::split::{Grid, Row};

const MAX_FOOTER_ROWS: usize = 200;
/// Old Windows programs end a file with it.
const END_OF_FILE: char = '\x1a';

/// The place in `grid.rows`, which end the file, of the footer's first row.
pub(super) fn footer_start(grid: &Grid, heading: &Heading) -> Option<usize> {
    let width = heading.names.len();
    let rows = &grid.rows;
    let last_rows = rows.iter().rev().take(MAX_FOOTER_ROWS);
    let sparse = last_rows.take_while(|row| width > 1 && is_sparse(grid, row, width)).count();
    (rows.len() - sparse..rows.len()).find(|&at| {
        let row = &rows[at];
        let Some(first) = grid.filled(row).next() else { return false };
        let text = first.as_str().trim();
        let (is_narrow, words) = (row.width < width, text.split_whitespace().count());
        let is_set_apart = at > 0 && grid.is_blank(&rows[at - 1]) && (is_narrow || words > 1);
        let is_marked = is_labelled(text) || is_narrow && text.starts_with(['#', '*', '(', '©', '`', END_OF_FILE]);
        let is_sentence =
            !grid.cell(row, 0).is_blank() && (heading.first_column_has_values && words > 2 || is_narrow && words > 4);
        Content::of(first) == Content::Text && (is_set_apart || is_marked || is_sentence)
    })
}

/// Whether the row has too little in it to be a whole row of the table.
fn is_sparse(grid: &Grid, row: &Row, width: usize) -> bool {
    let mut filled = grid.filled(row);
    match (filled.next(), filled.count()) {
        (None, _) => true,
        _ if row.width * 2 <= width => true,
        (Some(only), 0) => !Content::of(only).is_value(),
        (Some(first), 1) => width >= 4 && is_labelled(first.as_str()),
        _ => false,
    }
}

/// `Source: …`, `Notes:` and the like.
fn is_labelled(text: &str) -> bool {
    const LABELS: [&str; 9] = ["source", "note", "footnote", "quelle", "hinweis", "fuente", "nota", "fonte", "bron"];
    let label = text.split_once(':').map(|(label, _)| label.trim().to_lowercase());
    let is_known = |label: &str, known| label.strip_prefix(known).is_some_and(|it| it.len() <= 3);
    label.is_some_and(|label| LABELS.into_iter().any(|known| is_known(&label, known)))
}
