//! Closed pipes, full disks, tight memory and signals.

use std::io::{BufRead, BufReader};

use super::training::{SMALL, desk_with_pairs};
use super::*;

impl Desk {
    /// Runs it under the limit that this `ulimit` option sets.
    fn run_within(&self, limit: &str, line: &str) -> Ran {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {line}"), PROGRAM]);
        command.current_dir(&self.folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        finish(&mut command, b"")
    }

    /// Sends the signal once training has begun. Returns what is said after that.
    fn signal(&self, signal: &str, line: &str) -> String {
        let mut child = self.command(line).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line.starts_with("training")).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        let said = lines.collect();
        assert_eq!(child.wait().unwrap().code(), (signal == "INT").then_some(1));
        said
    }
}

#[test]
fn a_closed_pipe_neither_panics_nor_loses_a_run() {
    let desk = desk_with_pairs();
    let train = format!("train pairs.tsv {SMALL} --epochs 2 --out");
    for line in [&format!("{train} piped"), "translate 鱻", "corpus pairs.tsv --tsv", "score pairs.tsv pairs.tsv"] {
        let writer = std::io::pipe().unwrap().1;
        let status = desk.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
    }
    desk.run(&format!("{train} plain")).ends(0, &[]);
    assert!(desk.weights("piped") == desk.weights("plain"));
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let desk = Desk::new();
    for file in ["page.html", "head.svg", "weights.json"] {
        desk.write(file, "old");
        desk.run_within("-f 1", &format!("explain 我喝茶。 --out {file}")).ends(1, &[file]);
        assert_eq!(desk.read(file), "old");
    }
    assert_eq!(desk.folder.read_dir().unwrap().count(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_follows_the_pairs_and_a_model_that_cannot_fit_is_refused() {
    let desk = desk_with_pairs();
    desk.run_within("-v 1000000", "train pairs.tsv --out m --width 1024 --threads 2").ends(1, &["memory", "width"]);
    desk.write("gaps.tsv", format!("a\tb\n{}c\td\n", "\n".repeat(3_000_000)));
    assert_eq!(desk.run_within("-v 200000", "corpus gaps.tsv --tsv").ends(0, &["3000000"]).out, "a\tb\nc\td\n");
}

#[test]
fn a_run_resumes_after_ctrl_c_and_after_an_early_kill() {
    for (signal, says) in [("INT", Some("--resume")), ("KILL", None)] {
        let desk = desk_with_pairs();
        let said = desk.signal(signal, &format!("train pairs.tsv --out m --minutes 5 {SMALL}"));
        assert!(says.is_none_or(|says| said.contains(says)), "{said}");
        desk.run("train pairs.tsv --out m --resume --epochs 2").ends(0, &[]);
        desk.run("translate --model m cat").ends(0, &[]);
    }
}

#[test]
fn a_tuned_run_resumes_after_ctrl_c_with_the_columns_and_reminders_that_it_had() {
    let desk = Desk::for_tuning();
    for (out, task) in [("a", "rows.tsv --classifier --from bert"), ("b", "chats.csv --chat --from llama")] {
        let said = desk.signal("INT", &format!("train {task} --columns 2,1 --out {out} --minutes 5"));
        assert!(said.contains("--resume"), "{said}");
        let file = task.split(' ').next().unwrap();
        let result = desk.run(&format!("train {file} --out {out} --resume --epochs 300 --json")).ends(0, &[]).json();
        assert_eq!(result["epochs"], 300.0);
    }
}

#[test]
fn the_old_model_outlasts_an_overwrite_that_is_stopped_or_finds_the_disk_full() {
    let desk = desk_with_pairs();
    desk.run(&format!("train pairs.tsv --out m --epochs 80 {SMALL}")).ends(0, &[]);
    let (old, again) = (desk.weights("m"), format!("train pairs.tsv --reverse --out m --overwrite {SMALL}"));
    desk.run_within("-f 8", &format!("{again} --epochs 80")).ends(1, &["untouched"]);
    desk.signal("KILL", &format!("{again} --minutes 5"));
    assert!(desk.signal("INT", &format!("{again} --minutes 5")).contains("unfinished"));
    assert!(desk.weights("m") == old);
    desk.run("translate --model m cat").ends(0, &[]);
    desk.run(&format!("{again} --resume --epochs 300")).ends(0, &[]);
    assert!(desk.weights("m") != old && !desk.folder.join("m/unfinished").exists());
    assert_eq!(desk.run("translate --model m chat").ends(0, &[]).err, "");
}

#[test]
fn an_unfinished_run_is_set_aside_when_its_command_is_given_again() {
    let (desk, line) = (desk_with_pairs(), format!("train pairs.tsv --out m {SMALL} --overwrite --epochs"));
    desk.run(&format!("{line} 2")).ends(0, &[]);
    desk.run(&format!("train pairs.tsv --out m/unfinished {SMALL} --epochs 3")).ends(0, &[]);
    let unfinished = desk.weights("m/unfinished");
    desk.run(&format!("{line} 1")).ends(0, &["unfinished run that was there is kept in m/replaced-1"]);
    assert!(desk.weights("m/replaced-1") == unfinished);
}

#[test]
fn ctrl_c_saves_the_demo() {
    let desk = Desk::new();
    assert!(desk.signal("INT", "demo --out d").contains("saved in d"));
    desk.run("translate --model d 茶").ends(0, &[]);
}
