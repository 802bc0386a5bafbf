//! Saving a drawing.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use ridgetree_drawing::Canvas;

/// Writes a PNG file that only its owner can read, unless it would replace one of the `inputs`.
pub fn save(drawing: &Canvas, path: &Path, inputs: &[&Path]) -> Result<()> {
    let write = || -> Result<()> {
        let real = path.canonicalize().ok();
        let is_input = real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real);
        ensure!(!is_input, "the drawing would replace the print itself");
        let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(is_png, "a drawing's name must end in .png");
        // A new file, since one that is there may be readable by others.
        let mut file = tempfile::NamedTempFile::new_in(path.with_file_name("."))?;
        file.write_all(&drawing.png()?)?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| path.display().to_string())
}
