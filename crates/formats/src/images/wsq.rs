use super::{Pictures, grey::Grey};
use crate::{FormatError, error::Result};

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Grey> {
    let damaged = |cause| FormatError::damaged("WSQ", cause);
    let header = wsq_codec::read_info(bytes).map_err(damaged)?;
    pictures.admit([header.width, header.height])?;
    let image = wsq_codec::decode(bytes).map_err(damaged)?;
    Ok(Grey { size: [image.width, image.height], pixels: image.pixels, dpi: image.ppi.map(|ppi| [ppi as f32; 2]) })
}
