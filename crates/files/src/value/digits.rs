//! Digits with at most one decimal mark, eight bytes at a time. Lengths vary from row to row, so a
//! loop over the bytes ends on a mispredicted branch for nearly every value.

const EACH_BYTE: u64 = u64::MAX / 255;

/// The value of all the digits, and how many come before the mark. `text` has 1 to 19 bytes.
#[inline(always)]
pub(super) fn read(text: &[u8], mark: u8) -> Option<(u64, usize)> {
    if text.len() <= 8 { read_word(text, mark) } else { read_each(text, mark) }
}

#[inline(always)]
fn read_word(text: &[u8], mark: u8) -> Option<(u64, usize)> {
    // The text ends at the word's top, so the bytes below it count as leading zeros.
    let padding = 8 - text.len();
    let word = match (text.first_chunk(), text.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) << (8 * padding) | u64::from(u32::from_le_bytes(last)) << 32
        }
        _ => {
            let placed = |at: usize| u64::from(text[at]) << (8 * (padding + at));
            placed(0) | placed(text.len() / 2) | placed(text.len() - 1)
        }
    };
    let digits = word ^ (EACH_BYTE * u64::from(b'0')) << (8 * padding);
    let over_nine = (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
    if over_nine == 0 {
        return Some((value_of(digits), text.len()));
    }
    let place = over_nine.trailing_zeros() - 7;
    if !over_nine.is_power_of_two() || (word >> place) as u8 != mark {
        return None;
    }
    let (whole, fraction) = (digits & !(u64::MAX << place), digits & u64::MAX << place << 8);
    Some((value_of(whole << 8 | fraction), place as usize / 8 - padding))
}

/// Of a digit in each byte, with the first in the lowest.
#[inline(always)]
fn value_of(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff
}

#[inline]
fn read_each(text: &[u8], mark: u8) -> Option<(u64, usize)> {
    let (mut digits, mut whole) = (0, text.len());
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            _ if byte == mark && whole == text.len() => whole = at,
            _ => return None,
        }
    }
    Some((digits, whole))
}
