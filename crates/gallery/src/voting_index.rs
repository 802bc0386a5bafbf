//! The indexes of the two papers' methods, which a gallery opts into.

use std::fmt;

use ridgetree_index::{
    VotingScheme,
    lsh::{LshParameters, SiftLsh},
    paths::{PathParameters, PathTree},
};
use ridgetree_store::Snapshot;
use ridgetree_template::KeypointRecipe;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Extractor, Gallery, Result, indexes::SETTING_PREFIX};

/// The templates that are read at a time to see whether they have keypoints: about 7 MB.
const PAGE_CHANGES: u64 = 256;

/// A search method that ranks by votes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum VotingMethod {
    /// The minutiae tree of Mansukhani, Tulyakov and Govindaraju (2010).
    Paths,
    /// Reduced SIFT with locality-sensitive hashing, of Shuai, Zhang and Hao (2008).
    Sift,
}

impl VotingMethod {
    /// Both.
    #[doc(hidden)]
    pub const ALL: [Self; 2] = [Self::Paths, Self::Sift];

    /// `paths` or `sift`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Paths => "paths",
            Self::Sift => "sift",
        }
    }
}

impl fmt::Display for VotingMethod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A voting method with its parameters, as a gallery stores them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VotingIndex {
    published: bool,
    #[serde(flatten)]
    parameters: Parameters,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Parameters {
    Paths(PathParameters),
    Sift(LshParameters),
}

impl VotingIndex {
    /// With the paper's own parameters, or with ridgetree's.
    pub fn new(method: VotingMethod, published: bool) -> Self {
        let parameters = match (method, published) {
            (VotingMethod::Paths, true) => Parameters::Paths(PathParameters::published()),
            (VotingMethod::Paths, false) => Parameters::Paths(PathParameters::default()),
            (VotingMethod::Sift, true) => Parameters::Sift(LshParameters::published()),
            (VotingMethod::Sift, false) => Parameters::Sift(LshParameters::default()),
        };
        Self { published, parameters }
    }

    /// Changes parameters. Each setting is a name and a JSON value, such as `paths.minutiae=7`.
    pub fn with(&self, settings: &[impl AsRef<str>]) -> Result<Self> {
        let mut changed = self.clone();
        for setting in settings.iter().map(AsRef::as_ref) {
            let refused = |cause: String| Error::Parameter(format!("{setting:?}: {cause}"));
            let (name, text) = setting.split_once('=').ok_or_else(|| refused("write NAME=VALUE".into()))?;
            let (name, text, mut all) = (name.trim(), text.trim(), json(&changed.parameters));
            let slot = all.pointer_mut(&format!("/{}", name.replace('.', "/"))).ok_or_else(|| {
                refused(format!("the {} index has no such parameter; it has {}", self.method(), json(&self.parameters)))
            })?;
            *slot = serde_json::from_str(text).unwrap_or_else(|_| text.into());
            let parameters = serde_json::from_value(all).map_err(|cause| refused(cause.to_string()))?;
            changed.parameters = parameters;
        }
        changed.scheme().map(|_| changed)
    }

    /// Whose index it is.
    pub fn method(&self) -> VotingMethod {
        match self.parameters {
            Parameters::Paths(_) => VotingMethod::Paths,
            Parameters::Sift(_) => VotingMethod::Sift,
        }
    }

    /// Whether it started from the paper's parameters.
    pub fn is_published(&self) -> bool {
        self.published
    }

    /// An extractor of prints that this index can file or search for.
    #[doc(hidden)]
    pub fn extractor(&self) -> Extractor {
        Extractor { keypoints: self.recipe(), ..Extractor::default() }
    }

    pub(crate) fn recipe(&self) -> Option<KeypointRecipe> {
        match self.parameters {
            Parameters::Paths(_) => None,
            Parameters::Sift(parameters) => Some(parameters.keypoints),
        }
    }

    pub(crate) fn scheme(&self) -> Result<Box<dyn VotingScheme>> {
        let scheme = match &self.parameters {
            Parameters::Paths(parameters) => PathTree::new(parameters.clone()).map(|tree| Box::new(tree) as _),
            Parameters::Sift(parameters) => SiftLsh::new(*parameters).map(|lsh| Box::new(lsh) as _),
        };
        scheme.map_err(|cause| Error::Parameter(format!("{}: {cause}", self.method())))
    }

    /// The same index, searched as ridgetree's own is.
    pub(crate) fn with_default_search(mut self) -> Self {
        match &mut self.parameters {
            Parameters::Paths(own) => {
                PathParameters { search: own.search, pose_check: own.pose_check, .. } = PathParameters::default();
            }
            Parameters::Sift(own) => {
                LshParameters { neighbours: own.neighbours, pose_check: own.pose_check, .. } = LshParameters::default();
            }
        }
        self
    }

    /// Reads the setting of the index that has this name.
    pub(crate) fn parse(name: &str, stored: &str) -> Result<Self> {
        let index = serde_json::from_str::<Self>(stored).ok().filter(|index| index.method().name() == name);
        index.ok_or_else(|| Error::UnknownIndex(name.to_owned()))
    }

    pub(crate) fn stored(snapshot: &dyn Snapshot, method: VotingMethod) -> Result<Option<Self>> {
        let setting = snapshot.setting(&format!("{SETTING_PREFIX}{method}"))?;
        setting.map(|stored| Self::parse(method.name(), &stored)).transpose()
    }

    pub(crate) fn all(snapshot: &dyn Snapshot) -> Result<Vec<Self>> {
        VotingMethod::ALL.into_iter().filter_map(|method| Self::stored(snapshot, method).transpose()).collect()
    }

    /// Refuses an index that would leave out some of the enrolled prints.
    pub(crate) fn check_enrolled(&self, snapshot: &dyn Snapshot) -> Result<()> {
        if self.recipe().is_none() {
            return Ok(());
        }
        let scheme = self.scheme()?;
        for start in (1..=snapshot.state().last_change).step_by(PAGE_CHANGES as usize) {
            for (print, template) in snapshot.templates(start..start + PAGE_CHANGES)? {
                scheme.check(&template).map_err(|cause| Error::EnrolledKeypoints { print, cause })?;
            }
        }
        Ok(())
    }
}

/// As it is stored: one line of JSON.
impl fmt::Display for VotingIndex {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

fn json(parameters: &impl Serialize) -> Value {
    serde_json::to_value(parameters).expect("parameters are plain data")
}

impl Gallery {
    /// The index of a voting method, if the gallery has one.
    pub fn voting_index(&self, method: VotingMethod) -> Result<Option<VotingIndex>> {
        VotingIndex::stored(&*self.store.read()?, method)
    }

    /// Builds a voting method's index, in place of any that it has, and keeps it up from then on.
    ///
    /// Keypoints come only from images, so a gallery needs its `sift` index before its prints.
    pub fn set_voting_index(&self, index: &VotingIndex) -> Result<()> {
        index.scheme()?;
        let mut transaction = self.store.write()?;
        let old = VotingIndex::stored(&*transaction, index.method())?;
        if old.as_ref() == Some(index) {
            return Ok(());
        } else if old.and_then(|old| old.recipe()) != index.recipe() {
            index.check_enrolled(&*transaction)?;
        }
        transaction.set(&format!("{SETTING_PREFIX}{}", index.method()), Some(&index.to_string()))?;
        transaction.commit()?;
        self.indexes.tend()
    }
}
