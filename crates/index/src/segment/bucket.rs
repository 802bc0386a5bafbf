//! Postings, laid out for vector code.

/// The postings in a full group: one vector of bytes.
pub const GROUP_LEN: usize = 32;

/// What is readable after any bucket: a full group's references, and so any plane too.
pub const PADDING: usize = GROUP_LEN * size_of::<u32>();

#[inline(always)]
pub fn posting_len(code_len: usize) -> usize {
    code_len + size_of::<u32>()
}

/// Whose a posting is: the print's ordinal in the low 20 bits, and the scheme's tag in the high 12.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reference(pub u32);

impl Reference {
    /// The width of the ordinal.
    pub const ORDINAL_BITS: u32 = 20;

    #[inline(always)]
    pub(super) fn new(ordinal: u32, tag: u16) -> Self {
        debug_assert!(u32::from(tag) >> (u32::BITS - Self::ORDINAL_BITS) == 0, "a tag has 12 bits");
        Self(ordinal | u32::from(tag) << Self::ORDINAL_BITS)
    }

    /// The print's place in its segment.
    #[inline(always)]
    pub fn ordinal(self) -> u32 {
        self.0 & ((1 << Self::ORDINAL_BITS) - 1)
    }

    /// The tag that the posting was pushed with.
    #[inline(always)]
    pub fn tag(self) -> u16 {
        (self.0 >> Self::ORDINAL_BITS) as u16
    }
}

/// The postings of one key: full [`Group`]s, then a shorter one.
#[derive(Clone, Copy)]
pub struct Bucket<'a> {
    bytes: &'a [u8],
    len: usize,
    code_len: usize,
}

impl<'a> Bucket<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8], len: usize, code_len: usize) -> Self {
        Self { bytes, len, code_len }
    }

    /// How many postings it has.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether nothing was filed under the key.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The groups end to end, and then 128 bytes that mean nothing.
    #[inline(always)]
    pub fn padded_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The groups, in order.
    #[inline(always)]
    pub fn groups(self) -> impl Iterator<Item = Group<'a>> {
        let Self { bytes, len, code_len } = self;
        (0..len.div_ceil(GROUP_LEN)).map(move |index| {
            let first = index * GROUP_LEN;
            Group { bytes: &bytes[first * posting_len(code_len)..], len: GROUP_LEN.min(len - first), code_len }
        })
    }

    /// Each posting's reference, for schemes that need no codes.
    pub fn references(self) -> impl Iterator<Item = Reference> {
        self.groups().flat_map(|group| (0..group.len).map(move |lane| group.reference(lane)))
    }
}

/// From 1 to [`GROUP_LEN`] postings: a plane of that many bytes for each byte of the code, then the references.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    bytes: &'a [u8],
    len: usize,
    code_len: usize,
}

impl<'a> Group<'a> {
    /// How many lanes hold postings.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "a group is never empty")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// One byte of every posting's code. Lanes from [`Group::len`] on mean nothing.
    #[inline(always)]
    pub fn plane(&self, byte: usize) -> &'a [u8; GROUP_LEN] {
        self.bytes[byte * self.len..].first_chunk().expect("a bucket is padded")
    }

    /// The reference in a lane below [`Group::len`].
    #[inline(always)]
    pub fn reference(&self, lane: usize) -> Reference {
        Reference(u32::from_le_bytes(self.reference_lanes()[lane]))
    }

    #[inline(always)]
    pub(super) fn reference_lanes(&self) -> &'a [[u8; 4]; GROUP_LEN] {
        self.bytes[self.code_len * self.len..].as_chunks().0.first_chunk().expect("a bucket is padded")
    }
}
