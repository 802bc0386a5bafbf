//! Whose a print is.

use axum::{Extension, Json};
use ridgetree::{
    DEFAULT_FMR, Extractor, Identification, Method, SearchOptions, TokenScope, Verification,
    report::{Answered, Findings},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Admitted, PrintFile, PrintFiles};
use crate::{
    form::{File, NoParameters, ReadParameters},
    problem::{Problem, Result},
};

/// Each candidate costs a full comparison.
const MAX_TOP: usize = 100;

/// A greater effort, like an exhaustive search, could keep the server from everyone else.
const MAX_PLAIN_EFFORT: f32 = 10.0;

/// An answer, with what a person should know about how the files were read.
#[derive(Serialize, ToSchema)]
pub struct Noted<A> {
    #[serde(flatten)]
    #[schema(inline)]
    answer: A,
    /// Such as an impression that was passed over, or a resolution that looks wrong.
    notes: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Search {
    /// How many candidates to list, at most 100. The default is 5.
    top: Option<usize>,
    /// The share of searches for a stranger that may give a match. The default is 0.001.
    fpir: Option<f64>,
    /// The work spent in the index. The default is 1, and over 10 needs the scope `admin`.
    effort: Option<f32>,
    /// `auto`, `paths`, `sift`, or with the scope `admin`, `exhaustive`.
    method: Option<String>,
    /// With `paths` or `sift`, search as the paper does and add nothing.
    published: Option<bool>,
}

impl Search {
    fn options(self, is_admin: bool) -> Result<SearchOptions> {
        let method = Method::named(self.method.as_deref().unwrap_or("auto"), self.published.unwrap_or(false))?;
        let options = SearchOptions::stated(self.top, self.fpir, self.effort, method);
        if options.top > MAX_TOP {
            Err(Problem::invalid(format_args!("top must be at most {MAX_TOP}")))
        } else if !is_admin && (options.method == Method::Exhaustive || options.effort > MAX_PLAIN_EFFORT) {
            Err(Problem::forbidden(format_args!(
                "an exhaustive search, or an effort over {MAX_PLAIN_EFFORT}, needs the scope admin"
            )))
        } else {
            Ok(options)
        }
    }
}

/// Find whose prints these are (1:N)
///
/// All the files make one query, so they must be one person's.
#[utoipa::path(
    post, path = "/v1/identify", tag = "search", security(("token" = ["search"])), params(Search, ReadParameters),
    request_body(content((PrintFile = "application/octet-stream"), (PrintFiles = "multipart/form-data"))),
    responses((status = 200, description = "The answer, a match or not.", body = inline(Noted<Answered<Identification>>))),
)]
pub async fn identify(Extension(call): Admitted) -> Result<Json<Noted<Answered<Identification>>>> {
    let options = call.form.parameters::<Search>()?.options(call.caller.token.allows(TokenScope::Admin))?;
    call.work(move |call, gallery| {
        let reading = call.read(&gallery.probe_extractor(&options)?)?;
        let answer = reading.answer(|prints| gallery.identify(prints, &options))?;
        answer.answer.subject.iter().for_each(|subject| call.concerns(subject));
        call.ended_in(answer.answer.outcome.name());
        Ok(Json(Noted { answer, notes: reading.notes }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Claim {
    /// Who the prints are said to belong to.
    subject: String,
    /// The share of strangers that may match. The default is 0.0001.
    fmr: Option<f64>,
}

/// Check prints against one enrolled subject (1:1)
#[utoipa::path(
    post, path = "/v1/verify", tag = "search", security(("token" = ["search"])), params(Claim, ReadParameters),
    request_body(content((PrintFile = "application/octet-stream"), (PrintFiles = "multipart/form-data"))),
    responses(
        (status = 200, description = "The answer, a match or not.", body = inline(Noted<Answered<Verification>>)),
        (status = 404, description = "No such subject is enrolled, or they have no print of that position."),
    ),
)]
pub async fn verify(Extension(call): Admitted) -> Result<Json<Noted<Answered<Verification>>>> {
    let Claim { subject, fmr } = call.form.parameters()?;
    call.concerns(&subject);
    call.work(move |call, gallery| {
        let reading = call.read(&Extractor::default())?;
        let answer = reading.answer(|prints| gallery.verify(&subject, prints, fmr.unwrap_or(DEFAULT_FMR)))?;
        call.ended_in(answer.answer.outcome.name());
        Ok(Json(Noted { answer, notes: reading.notes }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Rate {
    /// The share of different fingers that may match. The default is 0.0001.
    fmr: Option<f64>,
}

/// The two sides of a comparison.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
struct Sides {
    a: PrintFile,
    b: PrintFile,
}

/// Check whether two files show the same finger (1:1)
#[utoipa::path(
    post, path = "/v1/compare", tag = "search", security(("token" = ["search"])), params(Rate, ReadParameters),
    request_body(content = Sides, content_type = "multipart/form-data"),
    responses((status = 200, description = "The answer, a match or not.", body = inline(Noted<Verification>))),
)]
pub async fn compare(Extension(call): Admitted) -> Result<Json<Noted<Verification>>> {
    let Rate { fmr } = call.form.parameters()?;
    let files = call.form.files().unwrap_or_default();
    let sides = ["a", "b"].map(|side| files.iter().filter(|file| file.field == side).cloned().collect::<Vec<File>>());
    if sides.iter().any(Vec::is_empty) || sides[0].len() + sides[1].len() < files.len() {
        return Err(Problem::invalid("send a multipart form with files in the fields `a` and `b`, and no others"));
    }
    call.work(move |call, _| {
        let read = |files| call.read_files(files, &Extractor::default(), drop);
        let (a, b) = (read(&sides[0])?, read(&sides[1])?);
        let answer = ridgetree::verify(&a.prints, &b.prints, fmr.unwrap_or(DEFAULT_FMR))?;
        call.ended_in(answer.outcome.name());
        Ok(Json(Noted { answer, notes: [a.warnings(), b.warnings()].concat() }))
    })
    .await
}

/// What was found in the files.
#[derive(Serialize, ToSchema)]
pub struct Inspected {
    /// In the order of the files.
    prints: Vec<Findings>,
}

/// Measure prints' quality, and count their minutiae
#[utoipa::path(
    post, path = "/v1/inspect", tag = "search", security(("token" = ["search"]), ("token" = ["enroll"])),
    params(ReadParameters),
    request_body(content((PrintFile = "application/octet-stream"), (PrintFiles = "multipart/form-data"))),
    responses((status = 200, description = "What was found.", body = inline(Noted<Inspected>))),
)]
pub async fn inspect(Extension(call): Admitted) -> Result<Json<Noted<Inspected>>> {
    let NoParameters {} = call.form.parameters()?;
    call.work(|call, _| {
        let reading = call.read(&Extractor::default())?;
        Ok(Json(Noted { answer: Inspected { prints: reading.findings().collect() }, notes: reading.warnings() }))
    })
    .await
}
