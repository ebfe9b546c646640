//! Calls to a Thrift service, with values as plain trees. A table that is read, changed and sent
//! back thus keeps the fields that only a newer metastore knows.

use std::collections::BTreeMap;
use std::io::{BufReader, BufWriter};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use thrift::protocol::*;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Bool(bool),
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Double(f64),
    Bytes(Vec<u8>),
    Struct(Fields),
    /// A list or a set, its elements' type, and the elements.
    Many(TType, TType, Vec<Value>),
    Map(TType, TType, Vec<(Value, Value)>),
}

/// By field id.
#[derive(Clone, Debug, Default)]
pub(super) struct Fields(pub BTreeMap<i16, Value>);

pub(super) struct Link(TcpStream);

impl Link {
    pub fn open(address: &str) -> std::io::Result<Self> {
        let mut outcome = Err(std::io::ErrorKind::AddrNotAvailable.into());
        for address in address.to_socket_addrs()? {
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
        }
        let stream = outcome?;
        stream.set_read_timeout(Some(REPLY_TIMEOUT))?;
        stream.set_write_timeout(Some(REPLY_TIMEOUT))?;
        Ok(Self(stream))
    }

    /// Field 0 of the reply is the result; any other is an exception.
    pub fn call(&self, method: &str, arguments: Fields) -> thrift::Result<Fields> {
        let mut output = TBinaryOutputProtocol::new(BufWriter::new(&self.0), true);
        output.write_message_begin(&TMessageIdentifier::new(method, TMessageType::Call, 1))?;
        Value::Struct(arguments).write(&mut output)?;
        output.flush()?;
        let mut input = TBinaryInputProtocol::new(BufReader::new(&self.0), true);
        if input.read_message_begin()?.message_type == TMessageType::Exception {
            return Err(thrift::Error::read_application_error_from_in_protocol(&mut input)?.into());
        }
        Ok(Value::read(&mut input, TType::Struct, 0)?.into_fields())
    }
}

impl Fields {
    pub fn of<const N: usize>(fields: [(i16, Value); N]) -> Self {
        Self(fields.into())
    }

    pub fn text(&self, id: i16) -> String {
        self.0.get(&id).map(Value::text).unwrap_or_default()
    }

    pub fn number(&self, id: i16) -> Option<i64> {
        match self.0.get(&id)? {
            Value::Int(number) => Some((*number).into()),
            Value::Long(number) => Some(*number),
            _ => None,
        }
    }

    pub fn fields(&self, id: i16) -> Fields {
        self.0.get(&id).cloned().map(Value::into_fields).unwrap_or_default()
    }

    pub fn list(&self, id: i16) -> &[Value] {
        if let Some(Value::Many(_, _, elements)) = self.0.get(&id) { elements } else { &[] }
    }

    pub fn properties(&self, id: i16) -> BTreeMap<String, String> {
        let Some(Value::Map(_, _, pairs)) = self.0.get(&id) else { return BTreeMap::new() };
        pairs.iter().map(|(key, value)| (key.text(), value.text())).collect()
    }
}

impl Value {
    pub fn list(of: TType, elements: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Many(TType::List, of, elements.into_iter().map(Into::into).collect())
    }

    pub fn text(&self) -> String {
        if let Self::Bytes(bytes) = self { String::from_utf8_lossy(bytes).into_owned() } else { String::new() }
    }

    pub fn into_fields(self) -> Fields {
        if let Self::Struct(fields) = self { fields } else { Fields::default() }
    }

    fn kind(&self) -> TType {
        match self {
            Self::Bool(_) => TType::Bool,
            Self::Byte(_) => TType::I08,
            Self::Short(_) => TType::I16,
            Self::Int(_) => TType::I32,
            Self::Long(_) => TType::I64,
            Self::Double(_) => TType::Double,
            Self::Bytes(_) => TType::String,
            Self::Struct(_) => TType::Struct,
            Self::Many(kind, ..) => *kind,
            Self::Map(..) => TType::Map,
        }
    }

    /// The binary protocol spells a set as it does a list, and marks the end of nothing but a struct.
    fn read(input: &mut dyn TInputProtocol, kind: TType, depth: usize) -> thrift::Result<Self> {
        Ok(match kind {
            _ if depth > MAX_DEPTH => return Err("the reply is nested too deeply".into()),
            TType::Bool => Self::Bool(input.read_bool()?),
            TType::I08 => Self::Byte(input.read_i8()?),
            TType::I16 => Self::Short(input.read_i16()?),
            TType::I32 => Self::Int(input.read_i32()?),
            TType::I64 => Self::Long(input.read_i64()?),
            TType::Double => Self::Double(input.read_double()?),
            TType::String => Self::Bytes(input.read_bytes()?),
            TType::Struct => {
                let mut fields = Fields::default();
                loop {
                    let field = input.read_field_begin()?;
                    let Some(id) = field.id.filter(|_| field.field_type != TType::Stop) else {
                        break Self::Struct(fields);
                    };
                    fields.0.insert(id, Self::read(input, field.field_type, depth + 1)?);
                }
            }
            TType::List | TType::Set => {
                let list = input.read_list_begin()?;
                let elements = (0..list.size).map(|_| Self::read(input, list.element_type, depth + 1));
                Self::Many(kind, list.element_type, elements.collect::<thrift::Result<_>>()?)
            }
            TType::Map => {
                let map = input.read_map_begin()?;
                let [key, value] = [map.key_type, map.value_type].map(|of| of.unwrap_or(TType::String));
                let pairs = (0..map.size)
                    .map(|_| Ok((Self::read(input, key, depth + 1)?, Self::read(input, value, depth + 1)?)));
                Self::Map(key, value, pairs.collect::<thrift::Result<_>>()?)
            }
            other => return Err(format!("the reply holds a value of type {other}").into()),
        })
    }

    fn write(&self, output: &mut dyn TOutputProtocol) -> thrift::Result<()> {
        match self {
            Self::Bool(value) => output.write_bool(*value),
            Self::Byte(value) => output.write_i8(*value),
            Self::Short(value) => output.write_i16(*value),
            Self::Int(value) => output.write_i32(*value),
            Self::Long(value) => output.write_i64(*value),
            Self::Double(value) => output.write_double(*value),
            Self::Bytes(value) => output.write_bytes(value),
            Self::Struct(fields) => {
                for (id, value) in &fields.0 {
                    output.write_field_begin(&TFieldIdentifier::new("", value.kind(), *id))?;
                    value.write(output)?;
                }
                output.write_field_stop()
            }
            Self::Many(_, of, elements) => {
                output.write_list_begin(&TListIdentifier::new(*of, elements.len() as i32))?;
                elements.iter().try_for_each(|element| element.write(output))
            }
            Self::Map(key, value, pairs) => {
                output.write_map_begin(&TMapIdentifier::new(*key, *value, pairs.len() as i32))?;
                pairs.iter().try_for_each(|(key, value)| key.write(output).and_then(|()| value.write(output)))
            }
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Self::Struct(fields)
    }
}

impl From<BTreeMap<String, String>> for Value {
    fn from(properties: BTreeMap<String, String>) -> Self {
        let pairs = properties.iter().map(|(key, value)| (key.as_str().into(), value.as_str().into()));
        Self::Map(TType::String, TType::String, pairs.collect())
    }
}
