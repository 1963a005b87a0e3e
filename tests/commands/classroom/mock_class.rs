//! Generated classes of near-namesakes, who hand in through all four platforms. No mark may be wrong, or on a wrong row.

use ndarray_rand::rand::seq::{IndexedRandom, SliceRandom};
use ndarray_rand::rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

struct Person {
    given: &'static str,
    surname: &'static str,
    id: usize,
    username: String,
    /// On Canvas and Moodle. It is somebody else's id, in a class with short ids.
    number: usize,
    on_roster: bool,
    /// Its bits say which of the three exercises are right.
    mark: usize,
    trouble: Trouble,
}

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    Plain,
    Backup,
    FromFriend,
    HoldsClassmate,
    WritesFile,
}
use Trouble::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Canvas,
    Moodle,
    Blackboard,
    Chaoxing,
    NameAlone,
}
use Form::*;

impl Person {
    fn is_chinese(&self) -> bool {
        !self.surname.is_ascii()
    }

    fn name(&self) -> String {
        let Self { given, surname, .. } = self;
        if self.is_chinese() { format!("{surname}{given}") } else { format!("{given} {surname}") }
    }

    /// The same for any two names that one platform or another spells alike.
    fn spelling(&self) -> Vec<char> {
        let mut letters: Vec<char> = self.name().to_lowercase().chars().filter(|c| c.is_alphabetic()).collect();
        letters.sort_unstable();
        letters
    }

    fn label(&self, form: Form) -> String {
        let Self { given, surname, id, username, number, .. } = self;
        match form {
            Canvas => format!(
                "{}_{number}_99{number}_homework.zip",
                format!("{surname}{given}").to_lowercase().replace([' ', '-'], "")
            ),
            Moodle => format!("{given} {surname}_{number}_assignsubmission_file/homework.zip"),
            Blackboard => format!("HW_1_{username}_attempt_2026-03-01-10-00-00_homework.zip"),
            Chaoxing => format!("{id}-{}.zip", self.name()),
            NameAlone => format!("{} homework.zip", self.name()),
        }
    }
}

fn people(count: usize, first_id: usize, random: &mut ChaCha8Rng) -> Vec<Person> {
    let families: [(&[&str], &[&str]); 2] = [
        (
            &["张", "王", "李", "欧阳", "阳", "章", "汪"],
            &["三", "三丰", "伟", "伟明", "明", "明伟", "丰", "小明", "小", "三三", "玮"],
        ),
        (
            &["Lee", "Alee", "Lee-Smith", "Smith", "Garcia Lopez", "Lopez", "Li", "Ming", "Gan", "An"],
            &["Ann", "Anna", "Mary Ann", "Mary", "Ann Marie", "Li", "Ming", "Jian", "Jiang", "Al"],
        ),
    ];
    let mut numbers: Vec<usize> = (1001..1001 + count).collect();
    numbers.shuffle(random);
    let person = |(at, number): (usize, usize)| {
        let (surnames, givens) = families.choose(random).unwrap();
        let stem = ["alee", "a_lee", "lee", "zs"][at % 4];
        Person {
            given: givens.choose(random).unwrap(),
            surname: surnames.choose(random).unwrap(),
            id: first_id + at,
            username: if at < 4 { stem.into() } else { format!("{stem}{}", at / 4) },
            number,
            on_roster: at % 11 != 3,
            mark: random.random_range(0..8),
            trouble: Plain,
        }
    };
    numbers.into_iter().enumerate().map(person).collect()
}

fn roster(people: &[Person], form: Form) -> String {
    let line = |person: &Person| {
        let (Person { given, surname, id, username, number, .. }, name) = (person, person.name());
        match form {
            Canvas => format!("\"{surname}, {given}\",{number},{id},{username},A,50.00,\n"),
            Moodle => format!("Participant {number},{given} {surname},{id},{username}@example.edu,50.00,100\n"),
            Blackboard => format!("{surname},{given},{username},{id},,50,\n"),
            Chaoxing | NameAlone => format!("{id},{name},50,\n"),
        }
    };
    let header = match form {
        Canvas => {
            "Student,ID,SIS User ID,SIS Login ID,Section,HW (7),Final Exam (8)\n    Points Possible,,,,,100.00,60.00"
        }
        Moodle => "Identifier,Full name,ID number,Email address,Grade,Maximum grade",
        Blackboard => {
            "Last Name,First Name,Username,Student ID,Last Access,HW [Total Pts: 100 Score] |7,Final Exam [Total Pts: 60 Score] |8"
        }
        Chaoxing | NameAlone => "学号/工号,学生姓名,HW(满分100),Final Exam",
    };
    format!("{header}\n{}", people.iter().filter(|person| person.on_roster).map(line).collect::<String>())
}

/// Returns how many on the roster were credited.
fn grade(desk: &Desk, people: &[Person], platform: Form, random: &mut ChaCha8Rng) -> usize {
    let (mut files, mut forms) = (Vec::new(), Vec::new());
    let alike = |person: &Person| people.iter().filter(|other| other.spelling() == person.spelling()).count() > 1;
    for person in people {
        let mut form = *[Canvas, Moodle, Blackboard, Chaoxing, NameAlone].choose(random).unwrap();
        // Nothing could tell a stranger from their namesake by the name alone.
        if alike(person) && (!person.on_roster || form == NameAlone) {
            form = Chaoxing;
        }
        let path = format!("{}班/{}", random.random_range(1..=3), person.label(form));
        if form == Blackboard {
            let receipt = format!("Name: {} {} ({})\n", person.given, person.surname, person.username);
            files.push((path.replace("_homework.zip", ".txt"), receipt.into_bytes()));
        }
        files.push((path, homework(desk, person, people)));
        forms.push(form);
    }
    // A group's number and an anonymous file's are those of students too.
    let strangers = [
        format!("Team Blue_{}_assignsubmission_file/a.zip", people[0].number),
        format!("anon_Ab3dE_{}_a.zip", people[1].id),
    ];
    files.extend(strangers.map(|name| (format!("1班/{name}"), homework(desk, &people[0], people))));
    desk.write("assignment.toml", "format = 1\n[points]\nproject = 1\ncontext = 2\ndense = 4");
    desk.write("exam.txt", "the teacher's");
    desk.write("export.zip", zip_of(&Vec::from_iter(files.iter().map(|(path, bytes)| (&**path, 1, &bytes[..])))));
    desk.write("roster.csv", roster(people, platform));
    let column = if platform == Moodle { "" } else { " --column HW" };
    let said = desk
        .assignment(&format!("grade export.zip --roster roster.csv --out out --overwrite{column}"))
        .ends(0, &[])
        .out;
    assert!(desk.read("exam.txt") == "the teacher's" && !desk.read("out/import.csv").contains("Final Exam"));

    let (gradebook, received) = (desk.table("out/gradebook.csv"), desk.table("out/received.csv"));
    let import = desk.table("out/import.csv").split_off(1 + usize::from(platform == Canvas));
    assert_eq!(desk.folder.join("out/feedback").read_dir().unwrap().count(), gradebook.len() - 1);
    let (mut rows, mut credited, mut marked) = (gradebook[1..].iter(), 0, 0);
    for (person, form) in people.iter().zip(forms) {
        let label = person.label(form).replace("/homework.zip", "");
        let given_to = &received.iter().find(|row| row[0].ends_with(&format!("班/{label}"))).unwrap()[2];
        let place = format!("{label} with {platform:?}'s roster");
        if !person.on_roster {
            assert_eq!(given_to, "", "{place}");
            continue;
        }
        let row = rows.next().unwrap();
        let is_theirs = |cells: &&Vec<String>| cells[[2, 2, 3, 0][platform as usize]] == person.id.to_string();
        let imported = import.iter().find(is_theirs).and_then(|cells| cells.last()?.parse::<f64>().ok());
        let mark = Some(person.mark).filter(|_| !given_to.is_empty() && person.trouble != FromFriend);
        assert_eq!(row[3], mark.map_or(String::new(), |mark| mark.to_string()), "{place}: {row:?}");
        let scaled = mark.map(|mark| [0.0, 14.29, 28.57, 42.86, 57.14, 71.43, 85.71, 100.0][mark]);
        assert_eq!(imported, scaled.or((platform == Chaoxing).then_some(50.0)), "{place}");
        marked += usize::from(mark.is_some());
        if given_to.is_empty() {
            let is_disputed = alike(person) || platform == Moodle && person.id == people[0].id;
            assert!(row[2] == "missing" && is_disputed && form != platform && form != Chaoxing, "{place}: {row:?}");
        } else {
            assert_eq!((given_to, row[2] == "in doubt"), (&row[1], person.trouble == FromFriend), "{place}");
            credited += 1;
        }
    }
    assert_eq!(
        gradebook.iter().filter(|row| row.last().unwrap().contains("nobody is credited")).count(),
        people.len() + 2 - credited
    );
    assert_eq!(said.matches("changes from 50").count(), marked);
    credited
}

fn homework(desk: &Desk, person: &Person, people: &[Person]) -> Vec<u8> {
    let in_folder = |folder: &str, day: u8, mark: usize, first: &str| {
        let answers = [("project", "a.dot(b)"), ("context", "a.dot(b)"), ("dense", "a.dot(b).mapv(|z| z.max(0.0))")];
        Vec::from_iter(answers.into_iter().zip([1, 2, 4]).map(|((name, right), bit)| {
            let body = if mark & bit == 0 { "Default::default()" } else { right };
            let code =
                format!("use crate::Matrix; pub fn {name}(a: &Matrix, b: &Matrix) -> Matrix {{ {first} {body} }}");
            (format!("{folder}/{name}.rs"), day, code)
        }))
    };
    let (own, other) = (|first| in_folder("src", 1, person.mark, first), 7 - person.mark);
    let classmate = people.iter().find(|other| other.on_roster && other.id != person.id).unwrap();
    let writing = format!("let _ = std::fs::write({:?}, \"mine\");", desk.folder.join("exam.txt"));
    let files = match person.trouble {
        WritesFile if cfg!(unix) => own(&writing),
        Plain | WritesFile => own(""),
        Backup => [own(""), in_folder("backup", 5, other, "")].concat(),
        HoldsClassmate => {
            [own(""), in_folder(&format!("{}-{}/src", classmate.id, classmate.name()), 5, other, "")].concat()
        }
        FromFriend => {
            let starter = ("src/project.rs".into(), 1, String::from_utf8_lossy(STARTER).into());
            [vec![starter], in_folder("from-friend/src", 5, 7, "")].concat()
        }
    };
    zip_of(&Vec::from_iter(files.iter().map(|(name, day, code)| (&**name, *day, code.as_bytes()))))
}

#[test]
fn a_class_of_200_with_every_trouble_has_no_wrong_mark() {
    let (desk, mut random) = (Desk::new(), ChaCha8Rng::seed_from_u64(0));
    let mut people = people(220, 20_260_001, &mut random);
    assert_eq!(people.iter().filter(|person| person.on_roster).count(), 200);
    for (person, trouble) in
        people.iter_mut().zip([Plain, Backup, Plain, FromFriend, Plain, HoldsClassmate, Plain].repeat(40))
    {
        person.trouble = if trouble == Plain && person.mark == 7 { WritesFile } else { trouble };
    }
    for platform in [Canvas, Moodle, Blackboard, Chaoxing] {
        println!("{platform:?}'s roster: {} of 200 credited", grade(&desk, &people, platform, &mut random));
    }
}

#[test]
fn in_any_class_work_goes_to_its_author_or_to_nobody() {
    let desk = Desk::new();
    for seed in 0..24 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut people =
            people(random.random_range(5..80), *[1001, 20_260_001].choose(&mut random).unwrap(), &mut random);
        // One answer is quick to compile.
        people.iter_mut().for_each(|person| person.mark = 0);
        grade(&desk, &people, [Canvas, Moodle, Blackboard, Chaoxing][seed as usize % 4], &mut random);
    }
}
