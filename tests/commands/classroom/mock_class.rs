//! Generated classes of near-namesakes, who hand in through all four platforms. No mark may land on a wrong row.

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
}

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
        }
    };
    numbers.into_iter().enumerate().map(person).collect()
}

fn roster(people: &[Person], form: Form) -> String {
    let line = |person: &Person| {
        let (Person { given, surname, id, username, number, .. }, name) = (person, person.name());
        match form {
            Canvas => format!("\"{surname}, {given}\",{number},{id},{username},A,\n"),
            Moodle => format!("Participant {number},{given} {surname},{id},{username}@example.edu,\n"),
            Blackboard => format!("{surname},{given},{username},{id},,\n"),
            Chaoxing | NameAlone => format!("{id},{name},\n"),
        }
    };
    let header = match form {
        Canvas => "Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (7)\n    Points Possible,,,,,7.00",
        Moodle => "Identifier,Full name,ID number,Email address,Grade",
        Blackboard => "Last Name,First Name,Username,Student ID,Last Access,HW 1 [Total Pts: 7 Score] |7",
        Chaoxing | NameAlone => "学号/工号,学生姓名,成绩",
    };
    format!("{header}\n{}", people.iter().filter(|person| person.on_roster).map(line).collect::<String>())
}

/// Returns how many on the roster were credited.
fn grade(desk: &Desk, people: &[Person], platform: Form, homework: &[Vec<u8>], random: &mut ChaCha8Rng) -> usize {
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
        files.push((path, homework[person.mark % homework.len()].clone()));
        forms.push(form);
    }
    desk.write("export.zip", zip_of(&Vec::from_iter(files.iter().map(|(path, bytes)| (&**path, 1, &bytes[..])))));
    desk.write("roster.csv", roster(people, platform));
    desk.assignment("grade export.zip --roster roster.csv --out out --overwrite").ends(0, &[]);

    let (gradebook, received) = (desk.table("out/gradebook.csv"), desk.table("out/received.csv"));
    let import = desk.table("out/import.csv").split_off(1 + usize::from(platform == Canvas));
    let (mut rows, mut credited) = (gradebook[1..].iter().zip(&import), 0);
    for (person, form) in people.iter().zip(forms) {
        let label = person.label(form).replace("/homework.zip", "");
        let given_to = &received.iter().find(|row| row[0].ends_with(&format!("班/{label}"))).unwrap()[2];
        let place = format!("{label} with {platform:?}'s roster");
        if !person.on_roster {
            assert_eq!(given_to, "", "{place}");
            continue;
        }
        let (row, imported) = rows.next().unwrap();
        assert_eq!(imported.last(), Some(&row[3]), "{place}");
        if given_to.is_empty() {
            assert!(row[2] == "missing" && alike(person) && form != platform && form != Chaoxing, "{place}: {row:?}");
        } else {
            assert_eq!((given_to, &row[3]), (&row[1], &(person.mark % homework.len()).to_string()), "{place}");
            credited += 1;
        }
    }
    assert_eq!(
        gradebook.iter().filter(|row| row.last().unwrap().contains("nobody is credited")).count(),
        people.len() - credited
    );
    credited
}

/// The zip for each mark below `marks`.
fn homework(desk: &Desk, marks: usize) -> Vec<Vec<u8>> {
    desk.write("assignment.toml", "format = 1\n[points]\nproject = 1\ncontext = 2\ndense = 4");
    let for_mark = |mark: usize| {
        let wrong = ["project", "context", "dense"].into_iter().zip([1, 2, 4]).filter(|(_, bit)| mark & bit == 0);
        let files = work(&Vec::from_iter(wrong.map(|(name, _)| (name, "Default::default()"))));
        let counted =
            files.iter().filter(|(name, _)| ["project", "context", "dense"].iter().any(|ours| name.contains(ours)));
        zip_of(&Vec::from_iter(counted.map(|(name, code)| (&**name, 1, code.as_bytes()))))
    };
    (0..marks).map(for_mark).collect()
}

#[test]
fn a_class_of_200_has_no_mark_on_a_wrong_row() {
    let (desk, mut random) = (Desk::new(), ChaCha8Rng::seed_from_u64(0));
    let people = people(220, 20_260_001, &mut random);
    assert_eq!(people.iter().filter(|person| person.on_roster).count(), 200);
    for platform in [Canvas, Moodle, Blackboard, Chaoxing] {
        let credited = grade(&desk, &people, platform, &homework(&desk, 8), &mut random);
        println!("{platform:?}'s roster: {credited} of 200 credited");
    }
}

#[test]
fn in_any_class_work_goes_to_its_author_or_to_nobody() {
    let desk = Desk::new();
    let homework = homework(&desk, 1);
    for seed in 0..24 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let people = people(random.random_range(5..80), *[1001, 20_260_001].choose(&mut random).unwrap(), &mut random);
        grade(&desk, &people, [Canvas, Moodle, Blackboard, Chaoxing][seed as usize % 4], &homework, &mut random);
    }
}
