//! `grade`: rosters as the platforms give them, and the `import.csv` that goes back.

use super::*;

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,HW1 (11),Final Exam (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,100.00,50.00,(read only)
\"Lee, Ann\",51,5002,a,A,50.00,,50
\"Lee, Ann\",52,008,b,A,100.00,,100
=1+1,53,202601000003,c,A,70.00,,70
\"Wu, Bo\",54,5004,d,A,EX,,
";

const MOODLE: &str = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade),Feedback comments
Participant 8801,张三,Submitted for grading - 2 days late,,\"40,00\",\"Thursday, 5 March 2026, 10:00 PM\",-,
Participant 8802,张三,Submitted for grading,35.00,\"40,00\",\"Monday, 2 March 2026, 9:00 AM\",\"Friday, 6 March 2026, 9:00 AM\",Good
Participant 8803,李四,No submission,20.00,\"40,00\",-,-,
";

fn import(desk: &Desk) -> String {
    desk.read("out/import.csv").replace("\r\n", "\n")
}

/// Each piece is the right answer, or a wrong one.
fn grade(desk: &Desk, roster: &str, pieces: &[(&str, &[u8])], flags: &[&str]) -> Ran {
    desk.grade(roster, &Vec::from_iter(pieces.iter().map(|&(name, code)| (name, 9, code))), flags)
}

#[test]
fn canvas_gets_one_column_that_was_named_or_is_new() {
    let desk = Desk::new();
    let export =
        [("leeann_52_901_project.rs", RIGHT), ("leeann_51_902_project.rs", WRONG), ("wubo_54_903_project.rs", RIGHT)];
    let said = grade(&desk, CANVAS, &export, &[]).ends(0, &[]).out;
    let who = "Student,ID,SIS User ID,SIS Login ID,Section";
    let rows =
        "Points Possible,,,,,1\n\"Lee, Ann\",51,5002,a,A,0\n\"Lee, Ann\",52,008,b,A,1\n\"Wu, Bo\",54,5004,d,A,1\n";
    assert_eq!(import(&desk), format!("{who},transformer-steps project-project\n{rows}"));
    assert!(said.contains("it is new") && said.contains("HW1 (11), Final Exam (12)"), "{said}");
    let again = import(&desk);
    grade(&desk, &again, &export, &[]).ends(1, &["--column", "transformer-steps project-project"]);

    // Whoever has no work, or is excused, has no row, so Canvas leaves them as they are.
    let said = grade(&desk, CANVAS, &export, &["--column", "hw1"]).ends(0, &[]).out;
    let rows = "Points Possible,,,,,100\n\"Lee, Ann\",51,5002,a,A,0\n\"Lee, Ann\",52,008,b,A,100\n";
    assert_eq!(import(&desk), format!("{who},HW1 (11)\n{rows}"));
    assert!(
        said.contains("scaled from 1 points to 100") && said.contains("Lee, Ann (51) changes from 50.00 to 0"),
        "{said}"
    );
    assert_eq!(said.matches("changes from").count(), 1);

    grade(&desk, CANVAS, &export, &["--column", "Essay"]).ends(1, &["no single column", "HW1 (11)"]);
    for column in ["ID", "Section", "Current Score"] {
        grade(&desk, CANVAS, &export, &["--column", column]).ends(1, &["cannot take marks"]);
    }
    grade(&desk, &CANVAS.replace("100.00,50.00", "inf,50.00"), &export, &["--column", "HW1"]).ends(1, &["--out-of"]);
    let split = "\u{feff}LastName,FirstName,ID,SIS Login ID,Section\n=Lee,Ann,52,b,A\n";
    grade(&desk, split, &export, &[]).ends(0, &[]);
    assert!(import(&desk).starts_with("LastName,FirstName,ID,") && import(&desk).ends_with("\n'=Lee,Ann,52,b,A,1\n"));
}

#[test]
fn moodle_gets_its_own_grade_scaled_and_each_change_is_named() {
    let desk = Desk::new();
    let export = [
        ("三 张_8801_assignsubmission_file/project.rs", RIGHT),
        ("Participant_8802_assignsubmission_file_project.rs", WRONG),
    ];
    let said = grade(&desk, MOODLE, &export, &[]).ends(0, &[]).out;
    let rows = "Participant 8801,张三,-,40\nParticipant 8802,张三,\"Friday, 6 March 2026, 9:00 AM\",0\n";
    assert_eq!(import(&desk), format!("\u{feff}Identifier,Full name,Last modified (grade),Grade\n{rows}"));
    assert!(said.contains("张三 (Participant 8802) changes from 35.00 to 0") && desk.notes("张三").starts_with("late"));
    assert_eq!(desk.table("out/received.csv")[2][3..6], ["2026-03-02 09:00", "the roster", ""]);
    grade(&desk, MOODLE, &export, &["--column", "Feedback comments"]).ends(1, &["cannot take marks"]);

    let said = grade(&desk, &MOODLE.replace("Maximum Grade", "Scale"), &export, &[]).ends(0, &[]).out;
    assert!(said.contains("on a scale. Set") && !desk.folder.join("out/import.csv").exists());
}

#[test]
fn a_roster_in_another_language_is_read_or_refused_for_that() {
    let (desk, export) = (Desk::new(), [("陳大文_12_assignsubmission_file/project.rs", RIGHT)]);
    grade(&desk, "識別碼,全名,狀態,成績,最高成績\n參與者12,陳大文,已繳交,,100\n", &export, &[]).ends(0, &[]);
    assert_eq!(import(&desk), "\u{feff}識別碼,全名,成績\n參與者12,陳大文,100\n");
    for roster in [
        "Identifiant,Nom complet,Statut,Note,Note maximale\nParticipant12,Bo Wu,Remis,,\"100,00\"\n",
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in12,Bo Wu,Abgegeben,,\"100,00\"\n",
        "Identifier,Nombre completo,Estado,Calificación\nParticipante12,Bo Wu,Enviado,\n",
        "Liste\nNom;Matricule\nBo Wu;1001\n",
    ] {
        grade(&desk, roster, &export, &[]).ends(1, &["headings on line", "are not known", "in English or Chinese"]);
    }
}

#[test]
fn group_and_anonymous_work_is_credited_to_nobody() {
    let desk = Desk::new();
    let groups = "Identifier,Group,Grade,Maximum grade\nParticipant 12,Team Red,,100\nParticipant 14,Team Blue,,100\n";
    grade(&desk, groups, &[("Team Blue_12_assignsubmission_file/project.rs", RIGHT)], &[]).ends(0, &[]);
    assert_eq!(desk.marks(), ["Participant 12=", "Participant 14=", "Team Blue_12=1"]);
    assert!(desk.table("out/import.csv").len() == 1 && desk.notes("Participant 12").is_empty());

    let export = [
        ("anon_Ab3dE_5002_project.rs", RIGHT),
        ("anon_Ab3dE_5003_util.rs", b""),
        ("LATE_anon_x7YzQ_51_project.rs", WRONG),
        ("teamblue_51_904_project.rs", RIGHT),
    ];
    grade(&desk, CANVAS, &export, &[]).ends(0, &[]);
    assert_eq!(desk.marks()[4..], ["anon_Ab3dE=1", "anon_x7YzQ=0", "teamblue_51=1"]);
    assert!(desk.notes("anon_x7YzQ").contains("hidden whose it is; late") && desk.table("out/import.csv").len() == 2);
}

#[test]
fn blackboard_gets_quoted_cells_and_word_of_a_new_column() {
    let (desk, export) = (Desk::new(), [("HW1_al_attempt_2026-03-01-10-00-00_project.rs", RIGHT)]);
    let roster = "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tTotal [Total Pts: up to 1 Score] |5\t\
        HW1 [Total Pts: 1,000 Score] |6\tNew [Total Pts: 0 Text] |7\nLee\tAnn\tal\t001\t\t\tNeeds Grading\t\n";
    assert!(!grade(&desk, roster, &export, &["--column", "HW1"]).ends(0, &[]).out.contains("changes"));
    let heading = "\"Last Name\",\"First Name\",\"Username\",\"Student ID\",\"HW1 [Total Pts: 1,000 Score] |6\"";
    assert_eq!(import(&desk), format!("\u{feff}{heading}\n\"Lee\",\"Ann\",\"al\",\"001\",\"1000\"\n"));
    assert!(grade(&desk, roster, &export, &[]).out.contains("text, worth 0: after the upload"));
    grade(&desk, roster, &export, &["--column", "Total"]).ends(1, &["cannot take marks"]);
    grade(&desk, roster, &export, &["--column", "New"]).ends(1, &["--out-of"]);
}

#[test]
fn a_total_is_read_from_the_heading_or_asked_for() {
    let (desk, export) = (Desk::new(), [("202601000001-张三/project.rs", RIGHT)]);
    let roster = |heading: &str| {
        format!("作业一;;\n学号/工号;学生姓名;{heading}\n202601000002;李四;9\n;;\n202601000001;张三;\n")
    };
    for (heading, mark) in [("成绩(满分100)", 100), ("成绩（20分）", 20), ("成绩 (out of 5)", 5)] {
        grade(&desk, &roster(heading), &export, &["--column", "成绩"]).ends(0, &[]);
        let rows = format!("202601000002,李四,9\n,,\n202601000001,张三,{mark}\n");
        assert_eq!(import(&desk), format!("\u{feff}学号/工号,学生姓名,{heading}\n{rows}"));
    }
    for heading in ["成绩", "成绩 [due: 15 March]"] {
        grade(&desk, &roster(heading), &export, &["--column", heading]).ends(1, &["--out-of"]);
    }
    grade(&desk, MOODLE, &export, &["--out-of", "1"]).ends(1, &["is out of 40; leave out"]);
    grade(&desk, &roster("成绩"), &export, &["--column", "成绩", "--out-of", "0"]).ends(2, &["from 0.01"]);
    grade(&desk, &roster("成绩"), &export, &["--column", "成绩", "--out-of", "2.5"]).ends(0, &[]);
    assert!(import(&desk).ends_with("张三,2.5\n"));
    grade(&desk, "20260002 李四\n202601000001 张三", &export, &[]).ends(0, &[]);
    assert_eq!(import(&desk), "\u{feff}name,id,score\n李四,20260002,\n张三,202601000001,1\n");
}

#[test]
fn a_rosters_faults_are_named_by_their_line() {
    let (desk, export) = (Desk::new(), [("202601000001-张三/project.rs", RIGHT)]);
    grade(&desk, "序号,学号,姓名\n1,202601000001,张三\n2,,\n合计,1,\n-,-,-\n", &export, &[])
        .ends(0, &["line 3 of the roster"]);
    assert_eq!(desk.marks(), ["张三=1"]);
    grade(&desk, "学号,姓名,学号,姓名\n1001,张三,1002,李四\n", &export, &[]).ends(1, &["two columns headed"]);
    grade(&desk, "学号,姓名\n\n2.02601E+11,张三\n", &export, &[]).ends(1, &["line 3", "Excel has rounded"]);
    grade(&desk, &"Bo\n".repeat(10_001), &export, &[]).ends(1, &["at most 20 MB, 10,000 rows"]);
}

/// Each sheet has a line for each row, and `|` between cells.
fn workbook(size: &str, sheets: &[&str]) -> Vec<u8> {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let each = |part: fn(usize) -> String| String::from_iter((0..sheets.len()).map(part));
    let listed = each(|n| format!("<sheet name=\"{n}\" sheetId=\"{n}\" r:id=\"r{n}\"/>"));
    let linked = each(|n| format!("<Relationship Id=\"r{n}\" Type=\"/worksheet\" Target=\"worksheets/{n}.xml\"/>"));
    let root = "<Relationship Id=\"r\" Target=\"xl/workbook.xml\" \
        Type=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument\"/>";
    let mut files = vec![
        ("_rels/.rels".to_owned(), format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml".into(), format!("<workbook><sheets>{listed}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{linked}</Relationships>")),
    ];
    for (n, sheet) in sheets.iter().enumerate() {
        let rows = sheet.lines().map(|row| format!("<row>{}</row>", String::from_iter(row.split('|').map(cell))));
        let sheet = format!("<dimension ref=\"{size}\"/><sheetData>{}</sheetData>", String::from_iter(rows));
        files.push((format!("xl/worksheets/{n}.xml"), format!("<worksheet>{sheet}</worksheet>")));
    }
    zip_of(&Vec::from_iter(files.iter().map(|(name, xml)| (&**name, 1, xml.as_bytes()))))
}

#[test]
fn a_workbook_is_read_as_its_csv_would_be() {
    let desk = Desk::new();
    grade(&desk, "", &[("202601000001-张三/project.rs", RIGHT)], &[]).ends(0, &[]);
    let with = |name: &str, bytes: &[u8]| {
        desk.write(name, bytes);
        desk.assignment(&format!("grade export.zip --roster {name} --column 成绩 --out out --overwrite"))
    };
    let class = "作业一\n学号/工号|学生姓名|成绩(满分100)\n202601000001|张三\n8|李四|85";
    let expected = "\u{feff}学号/工号,学生姓名,成绩(满分100)\n202601000001,张三,100\n8,李四,85\n";
    with("a.xlsx", &workbook("A1:C4", &["说明", class, ""])).ends(0, &[]);
    assert_eq!(import(&desk), expected);
    with("a.xls", include_bytes!("../../fixtures/roster.xls")).ends(0, &[]);
    assert_eq!(import(&desk), expected.replace("\n8,", "\n007,"));
    let text = format!("\u{feff}{}", class.replace('|', "\t"));
    with("text.xls", &Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).ends(0, &[]);
    assert_eq!(import(&desk), expected);

    with("a.xlsx", &workbook("A1:C4", &[class, class])).ends(1, &["several sheets"]);
    with("a.xlsx", &workbook("A1:XFD1048576", &[class])).ends(1, &["5,000,000 cells"]);
    with("a.xlsx", &workbook("A1:C4", &[&class.replace("\n8|", "\n202601000000000100|")]))
        .ends(1, &["line 4", "rounded"]);
}
