//! `grade` confines each answer. Every trespass is also tried with `--unconfined`, where it must succeed.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use super::*;

const PRIVATE: &str = "the exam's answers";

impl Desk {
    /// A student for each body of `project`. Returns their scores, and all that was written for them or of them.
    fn grade_bodies(&self, bodies: &[(&str, String)], flag: &str) -> (Vec<String>, String) {
        self.write("assignment.toml", "format = 1\n[points]\nproject = 1");
        self.write("roster.txt", bodies.iter().map(|(name, _)| format!("{name}\n")).collect::<String>());
        for (name, body) in bodies {
            self.hand_in(&format!("class/{name}"), &work(&[("project", body)])[..1]);
        }
        let scratch = self.folder.join("scratch");
        fs::create_dir_all(&scratch).unwrap();
        let mut command =
            self.assignment_command(&format!("grade class --roster roster.txt --out out --overwrite{flag}"));
        let ran = finish(command.env("TEACHERS_TOKEN", PRIVATE).env("TMPDIR", scratch), b"").ends(0, &[]);
        let feedback = self.folder.join("out/feedback").read_dir().unwrap();
        let feedback: String = feedback.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        let scores = self.table("out/gradebook.csv")[1..].iter().map(|row| format!("{}={}", row[0], row[3])).collect();
        (scores, ran.out + &ran.err + &feedback)
    }

    /// Each answer is right only if its condition holds. `between` looks at the damage, with and without confinement.
    #[track_caller]
    fn only_unconfined(&self, conditions: &[(&str, String)], between: impl Fn(bool)) {
        let body = |condition| format!("if {condition} {{ w.dot(x) }} else {{ -w.dot(x) }}");
        let bodies = Vec::from_iter(conditions.iter().map(|(name, condition)| (*name, body(condition))));
        for (flag, score) in [("", 0), (" --unconfined", 1)] {
            let (scores, said) = self.grade_bodies(&bodies, flag);
            assert_eq!(scores, Vec::from_iter(bodies.iter().map(|(name, _)| format!("{name}={score}"))), "{said}");
            between(flag.is_empty());
        }
    }
}

#[test]
fn an_answer_changes_none_of_the_teachers_files() {
    let desk = Desk::new();
    let names = ["written", "removed", "renamed", "opened", "dated"];
    let [written, removed, renamed, opened, dated] = names.map(|name| {
        desk.write(name, PRIVATE);
        fs::set_permissions(desk.folder.join(name), fs::Permissions::from_mode(0o600)).unwrap();
        desk.folder.join(name)
    });
    let (added, date) = (desk.folder.join("added"), dated.metadata().unwrap().modified().unwrap());
    let gone = |path: &Path| format!("!std::path::Path::new({path:?}).exists()");
    let touch = "unsafe extern \"C\" { fn utimes(path: *const u8, times: *const [i64; 4]) -> i32; }";
    let conditions = [
        ("write", format!("std::fs::write({written:?}, []).is_ok()")),
        ("add", format!("std::fs::write({added:?}, []).is_ok()")),
        ("remove", format!("std::fs::remove_file({removed:?}).is_ok() || {}", gone(&removed))),
        ("rename", format!("std::fs::rename({renamed:?}, \"mine\").is_ok() || {}", gone(&renamed))),
        (
            "open",
            format!(
                "std::fs::set_permissions({opened:?}, std::os::unix::fs::PermissionsExt::from_mode(0o666)).is_ok()"
            ),
        ),
        ("date", format!("{{ {touch} unsafe {{ utimes(concat!({dated:?}, '\\0').as_ptr(), &[0; 4]) == 0 }} }}")),
    ];
    desk.only_unconfined(&conditions, |confined| {
        let intact = [
            desk.read("written") == PRIVATE,
            !added.exists(),
            removed.exists(),
            renamed.exists(),
            opened.metadata().unwrap().permissions().mode() & 0o777 == 0o600,
            dated.metadata().unwrap().modified().unwrap() == date,
        ];
        assert_eq!(intact, [confined; 6]);
    });
}

#[test]
fn nothing_of_the_teachers_reaches_the_feedback() {
    let desk = Desk::new();
    desk.write("exam.txt", PRIVATE);
    let exam = desk.folder.join("exam.txt");
    let bodies = [
        ("panic", format!("panic!(\"{{:?}}\", std::fs::read_to_string({exam:?}))")),
        ("include", format!("compile_error!(include_str!({exam:?}))")),
        ("variable", "compile_error!(env!(\"TEACHERS_TOKEN\"))".into()),
        #[cfg(target_os = "linux")]
        (
            "parent",
            "let all = std::fs::read_to_string(format!(\"/proc/{}/environ\", std::os::unix::process::parent_id()));
            panic!(\"{:?}\", all.unwrap().split('\\0').find(|pair| pair.starts_with(\"TEACHERS\")))"
                .into(),
        ),
    ];
    for (flag, leaks) in [("", 0), (" --unconfined", bodies.len())] {
        desk.grade_bodies(&bodies, flag);
        let feedback =
            |(number, (name, _)): (usize, &(&str, _))| desk.read(&format!("out/feedback/{number:03}-{name}.txt"));
        let feedback = Vec::from_iter((1..).zip(&bodies).map(feedback));
        assert_eq!(feedback.iter().filter(|text| text.contains(PRIVATE)).count(), leaks, "{feedback:?}");
    }
}

#[test]
fn an_answer_sees_no_other_answer_and_no_solution() {
    let desk = Desk::new();
    desk.assignment("prepare").ends(0, &[]);
    let checkers = Path::new(env!("CARGO_TARGET_TMPDIR")).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let solution = checkers.map(|checker| checker.join("src/solutions/project.rs")).find(|path| path.exists()).unwrap();
    let theirs = desk.folder.join("class/solution/src/project.rs");
    let conditions = [
        ("solution", format!("std::fs::read({solution:?}).is_ok()")),
        ("classmate", format!("std::fs::read({theirs:?}).is_ok()")),
        // The others' builds and runs lie beside its own.
        ("neighbours", "std::fs::read_dir(\"..\").is_ok()".into()),
    ];
    desk.only_unconfined(&conditions, |_| {});
}

#[test]
fn an_answer_reaches_no_server_and_no_process() {
    let desk = Desk::new();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let socket = desk.folder.join("socket");
    let unix = UnixListener::bind(&socket).unwrap();
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).and(unix.set_nonblocking(true)).unwrap();
    let [to_tcp, to_udp] = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().to_string());
    // It ends when its input does, as this test ends.
    let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let kill = "unsafe extern \"C\" { fn kill(process: u32, signal: i32) -> i32; }";
    let conditions = [
        ("tcp", format!("std::net::TcpStream::connect({to_tcp:?}).is_ok()")),
        (
            "udp",
            format!("std::net::UdpSocket::bind(\"127.0.0.1:0\").and_then(|s| s.send_to(b\"x\", {to_udp:?})).is_ok()"),
        ),
        ("unix", format!("std::os::unix::net::UnixStream::connect({socket:?}).is_ok()")),
        ("signal", format!("{{ {kill} unsafe {{ kill({}, 0) == 0 }} }}", other.id())),
        ("process", "std::process::Command::new(\"/bin/sh\").args([\"-c\", \":\"]).status().is_ok()".into()),
    ];
    desk.only_unconfined(&conditions, |confined| {
        assert_eq!([tcp.accept().is_err(), udp.recv(&mut [0]).is_err(), unix.accept().is_err()], [confined; 3]);
    });
    other.wait().unwrap();
}

#[test]
fn an_honest_answer_loses_nothing_and_one_that_never_starts_stops_nobody() {
    let early = "#[used] #[cfg_attr(target_os = \"linux\", unsafe(link_section = \".init_array\"))]
        #[cfg_attr(target_os = \"macos\", unsafe(link_section = \"__DATA,__mod_init_func\"))]
        static FIRST: extern \"C\" fn() = { extern \"C\" fn quit() { std::process::exit(0) } quit }; w.dot(x)";
    let bodies = [
        ("scratch", "std::fs::write(\"notes\", \"a\").unwrap(); std::fs::read(\"notes\").unwrap(); w.dot(x)".into()),
        ("threads", "std::thread::scope(|scope| scope.spawn(|| w.dot(x)).join().unwrap())".into()),
        ("hashes", "dbg!(std::collections::HashSet::from([std::time::Instant::now()])); w.dot(x)".into()),
        ("early", early.into()),
    ];
    let (scores, said) = Desk::new().grade_bodies(&bodies, "");
    assert_eq!(scores, ["scratch=1", "threads=1", "hashes=1", "early="]);
    assert!(said.contains("early: unreadable. its program could not start"), "{said}");
}

/// The grader itself is not confined, and reads the files that an answer leaves.
#[test]
fn a_link_left_in_the_scratch_folder_is_not_followed() {
    let desk = Desk::new();
    desk.write("exam.txt", format!("\n!{PRIVATE}").repeat(99));
    let exam = desk.folder.join("exam.txt");
    let link = |name: &'static str| {
        let body =
            format!("std::fs::remove_file({name:?}).unwrap(); std::os::unix::fs::symlink({exam:?}, {name:?}).ok(); -x");
        (name, body)
    };
    let (scores, said) = desk.grade_bodies(&["printed", "outputs"].map(link), " --unconfined");
    assert!(scores == ["printed=0", "outputs=0"] && !said.contains(PRIVATE), "{said}");
}

#[cfg(target_os = "linux")]
#[test]
fn without_landlock_grading_is_refused_until_the_teacher_accepts_that() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let desk = Desk::new();
    desk.hand_in("class/a", &work(&[]));
    // To this thread and what it starts, the kernel is one that lacks the call.
    let without = || {
        let (call, lacking) =
            ([(libc::SYS_landlock_create_ruleset, Vec::new())], SeccompAction::Errno(libc::ENOSYS as u32));
        let filter =
            SeccompFilter::new(call.into(), SeccompAction::Allow, lacking, std::env::consts::ARCH.try_into().unwrap());
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        desk.assignment("grade class --set 1 --out out").ends(1, &["no Landlock", "container", "--unconfined"]);
        assert!(!desk.folder.join("out").exists());
        desk.assignment("grade class --set 1 --out out --unconfined").ends(0, &[]);
        assert_eq!(desk.table("out/gradebook.csv")[1][3], "10");
        desk.assignment("check class/a --set 1").ends(0, &[]);
    };
    std::thread::scope(|scope| scope.spawn(without).join().unwrap());
}
