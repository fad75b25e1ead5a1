//! Sets a grid's cell through the editor that a click or a double click brings up.

use super::settle::settle;
use crate::{
    error::{Code, Result},
    page::{
        compare,
        input::{
            Chord, Driver, click, keyboard,
            write::{self, Verdict, Written},
        },
        op::Write,
    },
};

/// Gives the write into its editor.
async fn open_editor(driver: Driver<'_>, cell: &Written) -> Result<Write> {
    let found = &cell.found;
    for count in [1, 2] {
        let Some(place) = driver.call.unless_stalled(found.script.edited_cell()).await? else { break };
        click::on_part(driver, found, place, count).await?;
        settle(driver, Some(&found.script)).await;
        if let Some(editor) = driver.call.unless_left(&found.script, found.script.cell_editor()).await?.flatten() {
            return Ok(Write::fill(found.leading_to(editor).as_target(driver).await?, cell.text().into()));
        }
    }
    let problem = format!(
        "{} was clicked and double-clicked, and no editor opened, so nothing was written.",
        cell.field.description
    );
    Err(Code::NotActionable.because(problem))
}

pub async fn fill(driver: Driver<'_>, cell: &mut Written) -> Result<Verdict> {
    let (call, script) = (driver.call, cell.found.script.clone());
    let entry = open_editor(driver, cell).await?;
    let mut editor = write::open(driver, &entry).await?;
    write::send(driver, &editor, &entry).await?;
    // Enter would store whatever the editor has made of the text.
    if editor.judge(driver, entry.entry).await? == Verdict::Different {
        return Err(editor.mismatch(1));
    }
    call.unless_stalled(script.begin_action()).await?;
    call.delivered(keyboard::send_chord(driver, &Chord::typing('\n'))).await?;
    settle(driver, Some(&script)).await;
    cell.readback = call.unless_left(&script, script.read_cell()).await?.flatten();
    let Some(readback) = &cell.readback else { return Ok(Verdict::Unread) };
    Ok(compare::compare(cell.text(), readback, cell.spelling()).map_or(Verdict::Different, Verdict::Holds))
}
