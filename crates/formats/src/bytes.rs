//! Big-endian fields of a binary record.

use crate::{FormatError, error::Result};

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    format: &'static str,
    pub rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn new(format: &'static str, bytes: &'a [u8]) -> Self {
        Self { format, rest: bytes }
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| FormatError::damaged(self.format, "it ends inside a record"))
    }

    pub fn skip(&mut self, count: usize) -> Result<&mut Self> {
        self.take(count)?;
        Ok(self)
    }

    pub fn u8(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// An unsigned number of `width` bytes.
    pub fn number(&mut self, width: usize) -> Result<usize> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Two 16-bit numbers, the horizontal one first.
    pub fn pair(&mut self) -> Result<[usize; 2]> {
        Ok([self.number(2)?, self.number(2)?])
    }

    /// The fields of a block that starts with its whole length in 32 bits.
    pub fn block(&mut self) -> Result<Self> {
        let length = self.number(4)?.checked_sub(4);
        let length = length.ok_or_else(|| FormatError::damaged(self.format, "a record's length is too short"))?;
        Ok(Self::new(self.format, self.take(length)?))
    }
}
