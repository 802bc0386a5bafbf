use ridgetree_template::Template;

/// How a search method files a template.
pub trait Scheme: Send + Sync {
    /// The name, version and parameters. Segments of another id are rebuilt.
    fn id(&self) -> String;

    /// The bytes in each posting's code, which a search reads to reject the posting cheaply.
    fn code_len(&self) -> usize;

    /// Adds the template's postings and record to `entries`, which is empty.
    fn file(&self, template: &Template, entries: &mut Entries);
}

/// What a [`Scheme`] keeps of one print.
#[derive(Clone, Default)]
pub struct Entries {
    /// Bytes that a search can fetch by the print's ordinal.
    pub record: Vec<u8>,
    pub(crate) postings: Vec<(u64, u16)>,
    pub(crate) codes: Vec<u8>,
}

impl Entries {
    /// Adds a posting to the bucket of `key`. The tag has 12 bits, and the code [`Scheme::code_len`] bytes.
    #[inline(always)]
    pub fn push(&mut self, key: u64, tag: u16, code: &[u8]) {
        self.postings.push((key, tag));
        self.codes.extend_from_slice(code);
    }

    /// Makes room for another print, keeping the memory.
    pub fn clear(&mut self) {
        self.record.clear();
        self.postings.clear();
        self.codes.clear();
    }
}
