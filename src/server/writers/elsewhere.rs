//! Only Linux tells who is writing a file.

use std::path::Path;

#[derive(Default)]
pub struct Writers(());

impl Writers {
    pub fn watch<'p>(
        &mut self,
        _files: impl IntoIterator<Item = &'p Path>,
        _directories: impl IntoIterator<Item = &'p Path>,
    ) {
    }

    pub fn first_open<'p>(&self, _files: impl IntoIterator<Item = &'p Path>) -> Option<&'p Path> {
        None
    }
}
