//! Runs one exercise on inputs from a file, and writes its outputs to another. It never sees the right answers.
//!
//! The checker appends an `exercises!` call, and builds this as a library for each student's files to link to.
//! Students reach the solutions only through the functions that the macro makes, which refuse to stand in for the
//! exercise being checked, or for a later one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

mod finale;

pub type Matrix = ndarray::Array2<f32>;

#[derive(Clone)]
pub struct Head {
    pub w_q: Matrix,
    pub w_k: Matrix,
    pub w_v: Matrix,
}

const MOST_BYTES: usize = 256 << 20;

struct Capped(AtomicUsize);

// SAFETY: every call goes to the system's allocator unchanged, or returns null, which an allocator may do.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.0.fetch_add(layout.size(), Ordering::Relaxed) + layout.size() > MOST_BYTES {
            self.0.fetch_sub(layout.size(), Ordering::Relaxed);
            return std::ptr::null_mut();
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Ordering::Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Capped = Capped(AtomicUsize::new(0));

pub type Inputs = std::vec::IntoIter<Matrix>;

/// Every argument travels as matrices. The process is short-lived, so they are simply leaked.
pub trait Argument {
    fn take(inputs: &mut Inputs) -> Self;
}

impl Argument for &Matrix {
    fn take(inputs: &mut Inputs) -> Self {
        Box::leak(Box::new(inputs.next().unwrap()))
    }
}

impl Argument for usize {
    fn take(inputs: &mut Inputs) -> Self {
        inputs.next().unwrap()[[0, 0]] as usize
    }
}

impl Argument for f32 {
    fn take(inputs: &mut Inputs) -> Self {
        inputs.next().unwrap()[[0, 0]]
    }
}

impl Argument for &[usize] {
    fn take(inputs: &mut Inputs) -> Self {
        inputs.next().unwrap().iter().map(|&id| id as usize).collect::<Vec<_>>().leak()
    }
}

impl Argument for &Head {
    fn take(inputs: &mut Inputs) -> Self {
        let [w_q, w_k, w_v] = std::array::from_fn(|_| inputs.next().unwrap());
        Box::leak(Box::new(Head { w_q, w_k, w_v }))
    }
}

impl Argument for &[Head] {
    fn take(inputs: &mut Inputs) -> Self {
        (0..usize::take(inputs)).map(|_| <&Head>::take(inputs).clone()).collect::<Vec<_>>().leak()
    }
}

/// A layer: ReLU(W x).
impl Argument for &dyn Fn(&Matrix) -> Matrix {
    fn take(inputs: &mut Inputs) -> Self {
        let w = inputs.next().unwrap();
        Box::leak(Box::new(move |x: &Matrix| w.dot(x).mapv(|z| z.max(0.0))))
    }
}

/// A model: each column is the table's column for the sum of the tokens so far, wrapped round.
impl Argument for &dyn Fn(&[usize]) -> Matrix {
    fn take(inputs: &mut Inputs) -> Self {
        let table = inputs.next().unwrap();
        Box::leak(Box::new(move |tokens: &[usize]| {
            let sums: Vec<usize> =
                (1..=tokens.len()).map(|t| tokens[..t].iter().sum::<usize>() % table.ncols()).collect();
            table.select(ndarray::Axis(1), &sums)
        }))
    }
}

pub trait Answer {
    fn matrices(self) -> Vec<Matrix>;
}

impl Answer for Matrix {
    fn matrices(self) -> Vec<Matrix> {
        vec![self]
    }
}

impl Answer for f32 {
    fn matrices(self) -> Vec<Matrix> {
        vec![Matrix::from_elem((1, 1), self)]
    }
}

impl Answer for (Matrix, Matrix) {
    fn matrices(self) -> Vec<Matrix> {
        vec![self.0, self.1]
    }
}

impl Answer for (Matrix, Matrix, Matrix) {
    fn matrices(self) -> Vec<Matrix> {
        vec![self.0, self.1, self.2]
    }
}

impl Answer for Vec<usize> {
    fn matrices(self) -> Vec<Matrix> {
        vec![Matrix::from_shape_fn((1, self.len()), |(_, j)| self[j] as f32)]
    }
}

/// The exercise being checked, and the student's functions.
static RUN: OnceLock<(String, Student)> = OnceLock::new();

/// Where in the student's file the last panic was, if it was there.
static PLACE: Mutex<String> = Mutex::new(String::new());

macro_rules! exercises {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {
        mod solutions {
            $(pub mod $name;)*
        }

        #[derive(Default)]
        pub struct Student {
            $(pub $name: Option<fn($($kind),*) -> $answer>,)*
            /// A teacher's exercises. They come after all of these, unless one takes the name and place of one of these.
            pub own: &'static [(&'static str, fn(&mut Inputs) -> Vec<Matrix>)],
        }

        const NAMES: &[&str] = &[$(stringify!($name)),*];

        $(pub fn $name($($argument: $kind),*) -> $answer {
            let (checked, student) = RUN.get().unwrap();
            let place = |name: &str| NAMES.iter().position(|known| *known == name).unwrap_or(NAMES.len());
            match checked.as_str() {
                "finale" => student.$name.unwrap()($($argument),*),
                _ if place(stringify!($name)) < place(checked) => solutions::$name::$name($($argument),*),
                _ => panic!("{checked} may call only earlier exercises, and {} is not one", stringify!($name)),
            }
        })*

        fn answer(mut inputs: Inputs) -> Vec<Matrix> {
            let (checked, student) = RUN.get().unwrap();
            if let Some((_, own)) = student.own.iter().find(|(name, _)| name == checked) {
                return own(&mut inputs);
            }
            match checked.as_str() {
                $(stringify!($name) => student.$name.unwrap()($(<$kind>::take(&mut inputs)),*).matrices(),)*
                _ => finale::translate(inputs),
            }
        }
    };
}

/// A line holds matrices with `;` between them. Each is its rows, its columns, and its entries.
fn parse(line: &str) -> Inputs {
    let matrix = |text: &str| {
        let numbers: Vec<f32> = text.split_whitespace().map(|number| number.parse().unwrap()).collect();
        Matrix::from_shape_vec((numbers[0] as usize, numbers[1] as usize), numbers[2..].to_vec()).unwrap()
    };
    line.split(';').map(matrix).collect::<Vec<_>>().into_iter()
}

fn text(matrix: &Matrix) -> String {
    assert!(matrix.len() <= 10_000, "the result is {:?}, which is far too large", matrix.dim());
    matrix.iter().fold(format!("{} {}", matrix.nrows(), matrix.ncols()), |text, number| format!("{text} {number}"))
}

/// usage: PROGRAM EXERCISE, in a folder with the file `inputs`. `outputs` gets an empty line, and then a line for each
/// case. That of a panic begins with `!`.
pub fn run(student: Student) {
    assert!(RUN.set((std::env::args().nth(1).unwrap(), student)).is_ok(), "the harness runs once");
    // Rust can name an overflow of the main thread's stack only by reading /proc, which a confined program may not.
    let answers = std::thread::Builder::new().stack_size(8 << 20).spawn(|| {
        let finished = std::panic::catch_unwind(answer_all).is_ok();
        std::process::exit(i32::from(!finished));
    });
    answers.unwrap();
    // If the checker is killed, nothing else would end a hang.
    std::thread::sleep(std::time::Duration::from_secs(60));
    std::process::abort();
}

fn answer_all() {
    let inputs = std::fs::read_to_string("inputs").unwrap();
    let mut outputs = std::fs::File::create("outputs").unwrap();
    outputs.write_all(b"\n").unwrap();
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().filter(|place| place.file().ends_with(&format!("{}.rs", RUN.get().unwrap().0)));
        *PLACE.lock().unwrap() = place.map_or(String::new(), |place| format!(" (on line {})", place.line()));
    }));
    for line in inputs.lines() {
        let outcome = std::panic::catch_unwind(|| answer(parse(line)).iter().map(text).collect::<Vec<_>>().join(";"));
        let line = outcome.unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("!{}{}", message.unwrap_or_default().replace('\n', " "), PLACE.lock().unwrap())
        });
        outputs.write_all((line + "\n").as_bytes()).unwrap();
    }
}
