//! Pictures of prints. One that shows an enrolled print gives its ridges away, so it needs the scope `admin`.

use axum::{
    Extension,
    http::header,
    response::{IntoResponse, Response},
};
use ridgetree::{Error, Finger, Image, Print, likest};
use ridgetree_drawing::{Canvas, Panel, findings, pairs};
use utoipa::ToSchema;

use super::{Admitted, OneSubject, PrintFile, PrintFiles, TwoSubjects};
use crate::{
    form::{NoParameters, ReadParameters},
    problem::{Problem, Result},
};

/// The header that says how many minutiae a drawing joins.
const PAIRED: &str = "paired-minutiae";

/// A PNG file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct Png(Vec<u8>);

/// Draw the mask, ridge quality, flow and minutiae on the prints that are sent
#[utoipa::path(
    post, path = "/v1/drawings/findings", tag = "drawings", security(("token" = ["search"]), ("token" = ["enroll"])),
    params(ReadParameters),
    request_body(content((PrintFile = "application/octet-stream"), (PrintFiles = "multipart/form-data"))),
    responses((status = 200, description = "The drawing.", body = Png, content_type = "image/png")),
)]
pub async fn draw_findings(Extension(call): Admitted) -> Result<Response> {
    let NoParameters {} = call.form.parameters()?;
    call.work(|call, _| {
        let (reading, images) = call.read_with_images()?;
        let panels = reading.prints.iter().zip(&images).map(|(print, image)| panel(print, image.as_ref()));
        png(&findings(&panels.collect::<Vec<_>>()))
    })
    .await
}

/// Draw a print beside an enrolled one, with their paired minutiae
///
/// It shows the two that are most alike. The enrolled one is on the right, redrawn from its template.
#[utoipa::path(
    post, path = "/v1/drawings/match", tag = "drawings", security(("token" = ["admin"])),
    params(OneSubject, ReadParameters),
    request_body(content((PrintFile = "application/octet-stream"), (PrintFiles = "multipart/form-data"))),
    responses(
        (status = 200, description = "The drawing.", body = Png, content_type = "image/png", headers(("paired-minutiae" = usize))),
        (status = 404, description = "No such subject is enrolled, or they have no print of that position."),
    ),
)]
pub async fn draw_match(Extension(call): Admitted) -> Result<Response> {
    let OneSubject { subject } = call.form.parameters()?;
    call.concerns(&subject);
    call.work(move |call, gallery| {
        let (enrolled, (reading, images)) = (gallery.prints(&subject)?, call.read_with_images()?);
        let [probe, print] = likest(&reading.prints, &enrolled).ok_or(Error::NoFinger(subject))?;
        side_by_side([panel(&reading.prints[probe], images[probe].as_ref()), panel(&enrolled[print], None)])
    })
    .await
}

/// Draw two subjects' prints side by side, with their paired minutiae
///
/// It shows the two that are most alike, redrawn from their templates.
#[utoipa::path(
    get, path = "/v1/drawings/duplicate", tag = "drawings", security(("token" = ["admin"])), params(TwoSubjects),
    responses(
        (status = 200, description = "The drawing.", body = Png, content_type = "image/png", headers(("paired-minutiae" = usize))),
        (status = 404, description = "One of them is not enrolled."),
    ),
)]
pub async fn draw_duplicate(Extension(call): Admitted) -> Result<Response> {
    let TwoSubjects { subject, other } = call.form.parameters()?;
    [&subject, &other].into_iter().for_each(|name| call.concerns(name));
    call.work(move |_, gallery| {
        let (left, right) = (gallery.prints(&subject)?, gallery.prints(&other)?);
        // As the search for duplicates, it ignores positions.
        let left: Vec<_> = left.into_iter().map(|print| print.with_finger(Finger::UNKNOWN)).collect();
        let [first, second] = likest(&left, &right).ok_or(Error::NoFinger(other))?;
        side_by_side([panel(&left[first], None), panel(&right[second], None)])
    })
    .await
}

fn panel<'a>(print: &'a Print, image: Option<&'a Image>) -> Panel<'a> {
    Panel { template: print.template(), image }
}

fn side_by_side(panels: [Panel; 2]) -> Result<Response> {
    let (drawing, paired) = pairs(panels);
    Ok(([(PAIRED, paired)], png(&drawing)?).into_response())
}

fn png(drawing: &Canvas) -> Result<Response> {
    Ok(([(header::CONTENT_TYPE, "image/png")], drawing.png().map_err(Problem::internal)?).into_response())
}
