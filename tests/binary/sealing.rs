//! Encrypts as ansible-vault does. `vault.rs` checks the format against files of the real tool.

use std::sync::LazyLock;

use aes::Aes256;
use ctr::Ctr128BE;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

pub const PASSWORD: &str = "right";

const SALT: &[u8] = b"the same salt for every test";

/// The content of an encrypted file.
pub fn sealed(text: &str) -> String {
    static KEYS: LazyLock<[u8; 80]> = LazyLock::new(|| {
        pbkdf2::pbkdf2_hmac_array::<Sha256, 80>(PASSWORD.as_bytes(), SALT, 10_000)
    });
    let padding = 16 - text.len() % 16;
    let mut bytes = [text.as_bytes(), &vec![padding as u8; padding]].concat();
    Ctr128BE::<Aes256>::new_from_slices(&KEYS[..32], &KEYS[64..])
        .unwrap()
        .apply_keystream(&mut bytes);
    let signer = Hmac::<Sha256>::new_from_slice(&KEYS[32..64]).unwrap();
    let signature = signer.chain_update(&bytes).finalize().into_bytes();
    let parts = [SALT, &signature, &bytes].map(hex::encode);
    format!(
        "$ANSIBLE_VAULT;1.1;AES256\n{}\n",
        hex::encode(parts.join("\n"))
    )
}

/// A `!vault` value of YAML, on one line.
pub fn sealed_value(text: &str) -> String {
    format!("!vault {:?}", sealed(text))
}
