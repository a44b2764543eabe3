//! Ansible Vault, formats 1.1 and 1.2: AES-256 in counter mode and HMAC-SHA256, with keys from PBKDF2.

use aes::Aes256;
use ctr::Ctr128BE;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use zeroize::Zeroizing;

const HEADER: &str = "$ANSIBLE_VAULT";
const ROUNDS: u32 = 10_000;
const KEY_BYTES: usize = 32;
const BLOCK_BYTES: usize = 16;

/// Bytes that are wiped when they are dropped.
pub type WipedBytes = Zeroizing<Vec<u8>>;

pub fn is_encrypted(text: &str) -> bool {
    text.starts_with(HEADER)
}

/// An encrypted file or value, taken apart.
pub struct Vault<'a> {
    /// The vault id that format 1.2 adds.
    pub label: Option<&'a str>,
    salt: Vec<u8>,
    signature: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl<'a> Vault<'a> {
    /// The error says what is wrong with it.
    pub fn parse(text: &'a str) -> Result<Self, &'static str> {
        let (header, body) = text.split_once(['\n', '\r']).unwrap_or((text, ""));
        let mut fields = header.split(';').map(str::trim);
        if (fields.next(), fields.nth(1)) != (Some(HEADER), Some("AES256")) {
            return Err("its first line is not `$ANSIBLE_VAULT;VERSION;AES256`");
        }
        let digits: String = body.split_whitespace().collect();
        let body =
            hex::decode(digits).map_err(|_| "it is cut short, or holds more than hex digits")?;
        let mut parts = body.splitn(3, |&byte| byte == b'\n').map(hex::decode);
        match (parts.next(), parts.next(), parts.next()) {
            (Some(Ok(salt)), Some(Ok(signature)), Some(Ok(ciphertext)))
                if ciphertext.len() % BLOCK_BYTES == 0 =>
            {
                Ok(Self {
                    label: fields.next(),
                    salt,
                    signature,
                    ciphertext,
                })
            }
            _ => Err("a part of it is missing or changed"),
        }
    }

    /// `None` if the password is wrong or the content was changed, which cannot be told apart.
    pub fn decrypt(&self, password: &[u8]) -> Option<WipedBytes> {
        let mut derived = Zeroizing::new([0; 2 * KEY_BYTES + BLOCK_BYTES]);
        pbkdf2::pbkdf2_hmac::<Sha256>(password, &self.salt, ROUNDS, &mut derived[..]);
        let (cipher_key, rest) = derived.split_at(KEY_BYTES);
        let (signing_key, counter) = rest.split_at(KEY_BYTES);

        let signer = Hmac::<Sha256>::new_from_slice(signing_key).ok()?;
        signer
            .chain_update(&self.ciphertext)
            .verify_slice(&self.signature)
            .ok()?;
        let mut plain = Zeroizing::new(self.ciphertext.clone());
        Ctr128BE::<Aes256>::new_from_slices(cipher_key, counter)
            .ok()?
            .apply_keystream(&mut plain);
        // Each byte of the padding holds its length.
        let length = plain.len().checked_sub(usize::from(*plain.last()?))?;
        plain.truncate(length);
        Some(plain)
    }
}

/// The same for the same encrypted text, however its lines end.
pub fn digest(encrypted: &str) -> u128 {
    xxhash_rust::xxh3::xxh3_128(encrypted.replace(char::is_whitespace, "").as_bytes())
}
