//! Safetensors files, read one tensor at a time so that a model is never in memory twice.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use ndarray::{ArrayRef2, ArrayViewMut2, Axis, s};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo, TensorView};
use serde::Deserialize;

use crate::engine::random::fingerprint;
use crate::engine::{Matrix, check};
use crate::error::{Error, Result};
use crate::limits::{MAX_PARAMETERS, at_most};
use crate::whole_file::write_whole;

/// The format's own limit on its header.
const MAX_HEADER_BYTES: u64 = 100_000_000;
const NUMBERS_AT_ONCE: usize = 1 << 16;

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

pub(crate) struct TensorFile {
    pub(crate) path: PathBuf,
    source: Box<dyn Source>,
    header: Metadata,
    data_start: u64,
    unread: BTreeSet<String>,
}

impl TensorFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::new(path, Box::new(File::open(path).map_err(Error::io(path))?))
    }

    pub(super) fn embedded(name: &str, bytes: &'static [u8]) -> Result<Self> {
        Self::new(Path::new(name), Box::new(Cursor::new(bytes)))
    }

    fn new(path: &Path, mut source: Box<dyn Source>) -> Result<Self> {
        let size = source.seek(SeekFrom::End(0)).map_err(Error::io(path))?;
        let damaged =
            |why: String| Error::file(path, format!("not a whole safetensors file ({why}); copy or download it again"));
        if size < 8 {
            return Err(damaged(format!("it has {size} bytes")));
        }
        let mut length = [0; 8];
        source.rewind().and_then(|()| source.read_exact(&mut length)).map_err(Error::io(path))?;
        let length = u64::from_le_bytes(length);
        if length > (size - 8).min(MAX_HEADER_BYTES) {
            return Err(damaged("its header is cut off, or it has another format".into()));
        }
        let mut header = vec![0; length as usize];
        source.read_exact(&mut header).map_err(Error::io(path))?;
        let header: Metadata = serde_json::from_slice(&header).map_err(|cause| damaged(cause.to_string()))?;
        let expected = (8 + length).saturating_add(header.data_len() as u64);
        if size != expected {
            return Err(damaged(format!("it has {size} bytes and should have {expected}")));
        }
        let unread = header.tensors().into_keys().collect();
        Ok(Self { path: path.to_owned(), source, header, data_start: 8 + length, unread })
    }

    pub(crate) fn note(&self, key: &str) -> Option<&str> {
        self.header.metadata().as_ref()?.get(key).map(String::as_str)
    }

    pub(super) fn shape(&self, name: &str) -> Option<&[usize]> {
        self.header.info(name).map(|info| &info.shape[..])
    }

    /// The tensors that nothing has asked for.
    pub(super) fn unread(&self) -> impl Iterator<Item = &str> {
        self.unread.iter().map(String::as_str)
    }

    /// Compares the data with the checksum that [`Tensors::to_bytes`] wrote, if there is one.
    pub(crate) fn verify(&mut self) -> Result<()> {
        let Some(expected) = self.note("checksum").map(String::from) else { return Ok(()) };
        let mut sum = 0_u64;
        for (name, info) in
            self.header.tensors().into_iter().map(|(name, info)| (name, info.clone())).collect::<Vec<_>>()
        {
            let mut bytes = vec![0; info.data_offsets.1 - info.data_offsets.0];
            self.read_bytes(info.data_offsets.0, &mut bytes)?;
            sum = sum.wrapping_add(checksum(&name, &bytes));
        }
        if format!("{sum:016x}") != expected {
            return Err(Error::file(&self.path, "damaged: its numbers do not match its checksum; copy it again"));
        }
        Ok(())
    }

    fn read_bytes(&mut self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let start = SeekFrom::Start(self.data_start + offset as u64);
        self.source.seek(start).and_then(|_| self.source.read_exact(bytes)).map_err(Error::io(&self.path))
    }

    /// A tensor of this shape. One of a single dimension becomes a column.
    pub(super) fn read(&mut self, name: &str, shape: &[usize]) -> Result<Matrix> {
        let mut matrix = Matrix::zeros(as_matrix(shape));
        self.read_into(name, shape, (0, 0), matrix.view_mut()).map(|()| matrix)
    }

    /// Fills `matrix` with the part of a tensor of this shape that begins at this row and column.
    pub(super) fn read_into(
        &mut self,
        name: &str,
        shape: &[usize],
        (top, left): (usize, usize),
        mut matrix: ArrayViewMut2<f32>,
    ) -> Result<()> {
        let refuse = |problem: String| Err(Error::file(&self.path, problem));
        let Some(TensorInfo { dtype, shape: found, data_offsets }) = self.header.info(name).cloned() else {
            let longer = self.unread().find_map(|other| other.strip_suffix(name)?.split_inclusive('.').next());
            return refuse(match longer.filter(|&prefix| ["_orig_mod.", "module.", "base_model."].contains(&prefix)) {
                Some(prefix) => format!(
                    "its tensors' names begin with `{prefix}`, which torch.compile or another wrapper put there; save \
                     the model that is inside the wrapper"
                ),
                None => format!("it has no tensor {name}"),
            });
        };
        if found != shape {
            return refuse(format!("tensor {name} has shape {found:?}; expected {shape:?}"));
        }
        if !matches!(dtype, Dtype::F32 | Dtype::F64 | Dtype::F16 | Dtype::BF16) {
            return refuse(format!("tensor {name} holds {dtype:?}; expected F32, F64, F16 or BF16"));
        }
        let (size, (_, columns)) = (dtype.bitsize() / 8, as_matrix(shape));
        let (mut offset, mut bytes) = (data_offsets.0 + top * columns * size, Vec::new());
        for rows in matrix.axis_chunks_iter_mut(Axis(0), NUMBERS_AT_ONCE.div_ceil(columns.max(1))) {
            bytes.resize(rows.nrows() * columns * size, 0);
            self.read_bytes(offset, &mut bytes)?;
            offset += bytes.len();
            let whole = Matrix::from_shape_vec((rows.nrows(), columns), numbers(dtype, &bytes)).expect("whole rows");
            whole.slice(s![.., left..left + rows.ncols()]).assign_to(rows);
        }
        self.unread.remove(name);
        check::finite("reading", &format!("tensor {name}"), &matrix)
            .map_err(|cause| Error::file(&self.path, cause.to_string()))
    }
}

/// The shard that has this tensor; or the first, to say that it has none.
pub(super) fn holder<'a>(shards: &'a mut [TensorFile], name: &str) -> &'a mut TensorFile {
    &mut shards[shards.iter().position(|shard| shard.shape(name).is_some()).unwrap_or(0)]
}

fn as_matrix(shape: &[usize]) -> (usize, usize) {
    [0, 1].map(|axis| shape.get(axis).copied().unwrap_or(1)).into()
}

fn numbers(dtype: Dtype, bytes: &[u8]) -> Vec<f32> {
    match dtype {
        Dtype::F32 => bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect(),
        Dtype::F64 => bytes.as_chunks().0.iter().map(|&eight| f64::from_le_bytes(eight) as f32).collect(),
        Dtype::BF16 => bytes.as_chunks().0.iter().map(|&two| bf16::from_le_bytes(two).to_f32()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&two| f16::from_le_bytes(two).to_f32()).collect(),
    }
}

fn checksum(name: &str, bytes: &[u8]) -> u64 {
    fingerprint(name.bytes().chain(bytes.iter().copied()))
}

/// Tensors on their way to a file: each name's shape and bytes.
#[derive(Default)]
pub(crate) struct Tensors(BTreeMap<String, (Vec<usize>, Vec<u8>)>);

impl Tensors {
    pub(super) fn insert(&mut self, name: String, shape: Vec<usize>, matrix: &ArrayRef2<f32>) {
        let mut bytes = Vec::with_capacity(4 * matrix.len());
        matrix.iter().for_each(|number| bytes.extend(number.to_le_bytes()));
        self.0.insert(name, (shape, bytes));
    }

    pub(crate) fn to_bytes(&self, notes: &[(&str, String)], path: &Path) -> Result<Vec<u8>> {
        let sum = self.0.iter().fold(0_u64, |sum, (name, (_, bytes))| sum.wrapping_add(checksum(name, bytes)));
        let mut notes: HashMap<String, String> =
            notes.iter().map(|(key, note)| ((*key).to_owned(), note.clone())).collect();
        notes.insert("checksum".into(), format!("{sum:016x}"));
        let views =
            self.0.iter().map(|(name, (shape, bytes))| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
        let bytes = views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, Some(notes)));
        let mut bytes = bytes.map_err(|cause| Error::file(path, cause.to_string()))?;
        sort_header(&mut bytes).map_err(Error::io(path))?;
        Ok(bytes)
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        write_whole(path, self.to_bytes(&[], path)?).map_err(Error::io(path))
    }
}

/// The `safetensors` crate writes the notes in a hash map's order, and equal runs should give equal files.
fn sort_header(file: &mut [u8]) -> std::io::Result<()> {
    let mut header = serde_json::Value::deserialize(&mut serde_json::Deserializer::from_slice(&file[8..]))?;
    header.sort_all_objects();
    Ok(serde_json::to_writer(&mut file[8..], &header)?)
}

/// Every tensor of a safetensors file. One of a single dimension becomes a column.
pub fn read_matrices(path: impl AsRef<Path>) -> Result<BTreeMap<String, Matrix>> {
    let mut file = TensorFile::open(path.as_ref())?;
    let mut matrices = BTreeMap::new();
    for name in file.unread.clone() {
        let shape = file.shape(&name).unwrap_or_default().to_vec();
        if shape.len() > 2 {
            return Err(Error::file(path.as_ref(), format!("tensor {name} has shape {shape:?}; expected a matrix")));
        }
        let (rows, columns) = as_matrix(&shape);
        at_most("the number of entries in a matrix", rows.max(1).saturating_mul(columns.max(1)), MAX_PARAMETERS)?;
        matrices.insert(name.clone(), file.read(&name, &shape)?);
    }
    Ok(matrices)
}

/// Writes named matrices as a safetensors file, replacing any file at `path`.
pub fn write_matrices(path: impl AsRef<Path>, matrices: &[(&str, &Matrix)]) -> Result<()> {
    let mut tensors = Tensors::default();
    for (name, matrix) in matrices {
        if tensors.0.contains_key(*name) {
            return Err(Error::file(path.as_ref(), format!("two matrices are called {name}")));
        }
        tensors.insert((*name).to_owned(), matrix.shape().to_vec(), matrix);
    }
    tensors.write(path.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_and_wide_floats_are_converted() {
        assert_eq!(numbers(Dtype::F16, &[0x00, 0x3c, 0x00, 0xc5, 0x01, 0x00]), [1.0, -5.0, 2_f32.powi(-24)]);
        assert_eq!(numbers(Dtype::BF16, &[0xc0, 0x3f]), [1.5]);
        assert_eq!(numbers(Dtype::F64, &(-0.25_f64).to_le_bytes()), [-0.25]);
    }
}
