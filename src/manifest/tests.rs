use super::*;

/// Each row as `path subject finger dpi`, or its fault.
fn rows(bytes: &[u8]) -> Result<Vec<String>> {
    rows_among(bytes, &[], &[])
}

/// The same beside some files, and with other headings.
fn rows_among(bytes: &[u8], files: &[&str], headings: &[&str]) -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    for file in files.iter().map(|file| folder.path().join(file)) {
        std::fs::create_dir_all(file.parent().unwrap())?;
        std::fs::write(file, "")?;
    }
    let headings = headings.iter().map(|heading| heading.parse()).collect::<Result<Vec<_>>>()?;
    let manifest = folder.path().join("list.csv");
    std::fs::write(&manifest, bytes)?;
    let shown = |input: Input| {
        let path = input.path.strip_prefix(&folder).unwrap().display();
        let finger = input.position.unwrap_or_default().finger();
        input.fault.unwrap_or_else(|| format!("{path} {} {finger} {:?}", input.subject.unwrap(), input.dpi))
    };
    Ok(read(Manifest { path: &manifest, root: None, headings: &headings })?.map(shown).collect())
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let clean = "path,subject,finger,dpi\nin/a.png,Zoë 李,7,569\nb.png,\"O'Neil, J\",,\n";
    let expected = ["in/a.png Zoë 李 left-index Some(569.0)", "b.png O'Neil, J unknown None"];
    let tabs = "\u{feff}Path\tSubject\tFinger\tDPI\r\nin\\a.png\tZoë 李\tL index\t569\r\nb.png\tO'Neil, J\r\n";
    let saved = [
        clean.into(),
        clean.replace('\n', "\r").into(),
        "\u{feff}sep=;\r\nSubjects, 2024;;\r\n;;\r\nNote; DPI ;SUBJECT;\"Path\";Finger\r\n\r\n\
         x;569,0; Zoë 李;in\\a.png;Left Index\r\n;;;;\r\n;;O'Neil, J;b.png;;;\r\n"
            .into(),
        tabs.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    ];
    for bytes in saved {
        assert_eq!(rows(&bytes).unwrap(), expected);
    }
}

#[test]
fn a_doubtful_row_names_its_cause_and_the_rest_is_read() {
    let found =
        rows(b"Title\npath,subject,finger\na,Smith,2,x\nb,\nc,Jos\xe9\nd,1.23457E+11\ne,x,thumb\nC:\\f,x\ng,fine\n");
    let causes = ["row 3: there are more cells", "empty", "UTF-8", "rounded", "finger position", "drive", "g fine"];
    let found = found.unwrap();
    assert_eq!(found.len(), causes.len());
    assert!(found.iter().zip(causes).all(|(row, cause)| row.contains(cause)), "{found:?}");
}

#[test]
fn rows_have_the_numbers_that_a_spreadsheet_shows() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "Title\n\npath,subject,note\n\n\na,x,\"two\n\nparts\"\n\nb,\n".replace('\n', end);
        assert!(rows(text.as_bytes()).unwrap()[1].contains("row 8: the subject is empty"), "{end:?}");
    }
}

#[test]
fn an_endless_row_ends_the_reading() {
    let found = rows(format!("path,subject\na,x\nb,\"{}\nc,y\n", "long ".repeat(1 << 20)).as_bytes()).unwrap();
    assert!(found.len() == 2 && found[1].starts_with("row 3: it is over the limit"), "{found:?}");
}

#[test]
fn a_spreadsheets_stand_ins_are_no_subjects_and_a_note_may_have_lines() {
    let found =
        rows(b"path,subject,note\na,#N/A\nb,#REF!\nc,1.2e+11\nd,#12,\"Flat 2\n1 High St, Leeds, UK\"\n").unwrap();
    assert!(found[0].contains("error #N/A") && found[1].contains("error #REF!") && found[2].contains("rounded"));
    assert_eq!(found[3], "d #12 unknown None");
    assert!(rows(b"path,subject,note,dpi\na,x,\"5 ft\nb,y\n").unwrap()[0].contains("a quote is not closed"));
}

#[test]
fn a_file_without_a_clear_header_or_rows_is_refused() {
    assert!(rows(b"path,subject,note\na,x,\"5 ft\nb,y,\n").unwrap()[0].contains("row 2: a quote is not closed"));
    assert!(rows(b"path,subject\n,\n").unwrap_err().to_string().contains("no rows"));
    for (bytes, cause) in [(&b"a.png,alice\n"[..], "no header"), (b"path,subject,Subject\n", "two columns")] {
        assert!(format!("{:#}", rows(bytes).unwrap_err()).contains(cause));
    }
}

#[test]
fn columns_may_have_other_headings() {
    let (text, named) = ("Subject;N° DE DOSSIER;Scan\nmaths;007;a.png\n", ["subject=n° de dossier", "PATH = scan"]);
    assert_eq!(rows_among(text.as_bytes(), &[], &named).unwrap(), ["a.png 007 unknown None"]);
    let fault = |bytes: &[u8], headings: &[&str]| format!("{:#}", rows_among(bytes, &[], headings).unwrap_err());
    assert!(fault(text.as_bytes(), &[]).contains("--column"));
    assert!(fault(text.as_bytes(), &["path=Scan", "finger=Digit"]).contains("no column is named \"Digit\""));
    assert!(fault(b"N\xb0 de dossier;Scan\n007;a.png\n", &named).contains("CSV UTF-8"));
    assert!(fault(text.as_bytes(), &["name=Scan"]).contains("NAME=HEADING"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_in_another_case_finds_its_file_unless_two_fit() {
    let text = "path,subject\nSCANS\\zoë.jpg,a\nb.png,b\nB.Png,c\nscans/lost.png,d\n";
    let found = rows_among(text.as_bytes(), &["Scans/ZOË.JPG", "b.png", "B.PNG"], &[]).unwrap();
    assert_eq!(found[..2], ["Scans/ZOË.JPG a unknown None", "b.png b unknown None"]);
    assert!(found[2].contains("could be any of") && found[3].starts_with("Scans/lost.png"), "{found:?}");
}
