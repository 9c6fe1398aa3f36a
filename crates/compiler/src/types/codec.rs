//! Values to the words of a type, and back.

use hissho_language::check::tree::{Collect, FunctionId};
use hissho_language::value::{Board, Cells, Grid, List, Map, Value};

use num_rational::BigRational;

use super::{Domain, PartialMapType, Shape, Type};

/// Where lists and boxed values are put.
pub trait HeapWriter {
    /// Gives the address.
    fn put_words(&mut self, words: &[u64]) -> Option<u64>;
    fn put_box(&mut self, value: &Value) -> Option<u64>;
}

/// What the words that point elsewhere mean.
pub trait HeapReader {
    fn words(&self, address: u64, count: usize) -> Option<&[u64]>;
    fn boxed(&self, index: u64) -> Option<Value>;
    fn closure(&self, function: FunctionId, parts: Vec<Value>) -> Option<Value>;
}

pub struct NoHeap;

impl HeapWriter for NoHeap {
    fn put_words(&mut self, _: &[u64]) -> Option<u64> {
        None
    }

    fn put_box(&mut self, _: &Value) -> Option<u64> {
        None
    }
}

impl HeapReader for NoHeap {
    fn words(&self, _: u64, _: usize) -> Option<&[u64]> {
        None
    }

    fn boxed(&self, _: u64) -> Option<Value> {
        None
    }

    fn closure(&self, _: FunctionId, _: Vec<Value>) -> Option<Value> {
        None
    }
}

/// Appends the words. Gives nothing unless the type has a value that is identical to this one.
pub fn encode(value: &Value, ty: &Type, heap: &mut dyn HeapWriter, words: &mut Vec<u64>) -> Option<()> {
    match (ty, value) {
        (Type::Const(only), _) => only.is_identical(value).then_some(())?,
        (Type::Int(range), &Value::Int(number)) if (range.low..=range.high).contains(&number) => {
            words.push(number as u64)
        }
        (Type::Bool, &Value::Bool(truth)) => words.push(truth.into()),
        (Type::Float, Value::Float(number)) => words.push(number.to_bits()),
        (Type::Product(Shape::Fraction { .. }, types), Value::Int(_) | Value::Fraction(_)) => {
            let (numerator, denominator) = value.to_exact()?.into_raw();
            encode(&numerator.into(), &types[0], heap, words)?;
            encode(&denominator.into(), &types[1], heap, words)?;
        }
        (Type::Product(Shape::Text, list), Value::Str(text)) => encode(&characters(text), &list[0], heap, words)?,
        (Type::Packed(ty), Value::List(list)) if (ty.length.low..=ty.length.high).contains(&(list.len() as i64)) => {
            let mut string = vec![0; ty.words()];
            list.iter()
                .enumerate()
                .try_for_each(|(at, item)| ty.item.put_code(&item, &mut string, at * ty.item_bits))?;
            words.push(list.len() as u64);
            words.extend(string);
        }
        (Type::PartialMap(ty), Value::Map(map)) => words.extend(planes_of(map, ty)?),
        (Type::Pooled(pool), _) if value.kind() == pool.kind => words.push(pool.number(value)? as u64),
        (Type::Choice(domain), _) => {
            let index = domain.find_identical(value).or_else(|| domain.iter().position(|it| it.is_identical(value)))?;
            words.push(index as u64);
        }
        (Type::Product(Shape::Tuple, types), Value::Tuple(_)) | (Type::Product(Shape::List, types), Value::List(_)) => {
            (value.size() == Ok(types.len())).then_some(())?;
            value.items().ok()?.zip(types.iter()).try_for_each(|(item, ty)| encode(&item, ty, heap, words))?;
        }
        (Type::Product(Shape::Map(keys), types), Value::Map(map)) => {
            (map.len() == keys.len() && map.keys().zip(keys.iter()).all(|(a, b)| a.is_identical(&b))).then_some(())?;
            map.values().zip(types.iter()).try_for_each(|(item, ty)| encode(item, ty, heap, words))?;
        }
        (Type::List(ty), Value::List(list)) if (ty.length.low..=ty.length.high).contains(&(list.len() as i64)) => {
            hissho_base::memory::ensure(list.len(), 16 * ty.item.width().max(1)).ok()?;
            let mut items = Vec::new();
            list.iter().try_for_each(|item| encode(&item, &ty.item, heap, &mut items))?;
            words.extend([heap.put_words(&items)?, list.len() as u64]);
        }
        (Type::Range(first, last), Value::List(list)) if let List::Range { len: len @ 1.., .. } = **list => {
            encode(&list.get(0)?, &Type::Int(*first), heap, words)?;
            encode(&list.get(len - 1)?, &Type::Int(*last), heap, words)?;
        }
        (Type::Set(domain), Value::Set(_)) => words.extend(bits_of(value, domain)?),
        (Type::Cells { board, may_be_plain }, Value::Cells(cells)) if cells.board == *board => {
            words.extend(cells.bits.iter().copied().chain(may_be_plain.then_some(1)));
        }
        (Type::Cells { board, may_be_plain: true }, Value::Set(_)) => {
            words.extend(bits_of(value, &Domain::Cells(*board))?.into_iter().chain([0]));
        }
        (Type::Grid(board, colours), Value::Grid(grid)) if grid.board == *board => {
            let codes = grid.values().iter().map(|value| colours.find(value)).collect::<Option<Vec<_>>>()?;
            for plane in 0..colours.index_bits() {
                words.extend(Domain::Cells(*board).mask(|cell| codes[cell] >> plane & 1 == 1));
            }
        }
        (Type::Optional(inner), Value::None) => {
            words.extend([0].into_iter().chain(inner.blank()).map(|word| word as u64))
        }
        (Type::Optional(inner), _) => {
            words.push(1);
            encode(value, inner, heap, words)?;
        }
        (Type::Boxed, _) => words.push(heap.put_box(value)?),
        _ => return None,
    }
    Some(())
}

pub fn characters(text: &str) -> Value {
    Value::list(text.chars().map(String::from))
}

fn planes_of(map: &Map, ty: &PartialMapType) -> Option<Vec<u64>> {
    let mut planes = vec![0; (1 + ty.item_bits) * ty.keys.words()];
    for (key, item) in map.iter() {
        let index = ty.keys.find_identical(key)?;
        let mut code = vec![0];
        ty.item.put_code(item, &mut code, 0)?;
        let bits = u128::from(code[0]) << 1 | 1;
        for (plane, at) in planes.chunks_mut(ty.keys.words()).zip(0..) {
            plane[index / 64] |= ((bits >> at & 1) as u64) << (index % 64);
        }
    }
    Some(planes)
}

fn has(bits: &[u64], index: usize) -> bool {
    bits[index / 64] >> (index % 64) & 1 == 1
}

fn bits_of(set: &Value, domain: &Domain) -> Option<Vec<u64>> {
    let mut words = vec![0; domain.words()];
    for member in set.items().ok()? {
        let index = domain.find_identical(&member)?;
        words[index / 64] |= 1 << (index % 64);
    }
    Some(words)
}

/// Takes the type's words. Gives nothing if they stand for no value.
pub fn decode(words: &mut dyn Iterator<Item = u64>, ty: &Type, heap: &dyn HeapReader) -> Option<Value> {
    Some(match ty {
        Type::Never => return None,
        Type::Const(value) => value.clone(),
        Type::Int(_) => Value::Int(words.next()? as i64),
        Type::Bool => Value::Bool(words.next()? != 0),
        Type::Float => Value::Float(f64::from_bits(words.next()?)),
        Type::Packed(list) => {
            let length = words.next()? as usize;
            let string: Vec<_> = words.take(list.words()).collect();
            (0..length).map(|at| list.item.take_code(&string, at * list.item_bits)).collect::<Option<Vec<_>>>()?.into()
        }
        Type::PartialMap(map) => {
            let all: Vec<_> = words.take(ty.width()).collect();
            let (keys, planes) = all.split_at(map.keys.words());
            let code =
                |index| planes.chunks(keys.len()).rev().fold(0, |code, plane| code << 1 | u64::from(has(plane, index)));
            let entry = |index| Some((map.keys.get(index)?, map.item.take_code(&[code(index)], 0)?));
            hissho_language::value::ones(keys).map(entry).collect::<Option<Map>>()?.into()
        }
        Type::Graph(graph) => {
            let all: Vec<_> = words.take(ty.width()).collect();
            let near = |node: usize| {
                let slots =
                    graph.slots.iter().zip(all.chunks(graph.nodes.words())).filter(|(_, plane)| has(plane, node));
                collected(graph.collect, slots.filter_map(|(items, _)| items[node].clone()))
            };
            graph.nodes.iter().zip((0..).map(near)).collect::<Map>().into()
        }
        Type::Pooled(pool) => pool.value(words.next()? as usize)?,
        Type::Choice(domain) => domain.get(words.next()? as usize)?,
        Type::Product(shape, types) => {
            let items = types.iter().map(|ty| decode(words, ty, heap)).collect::<Option<Vec<_>>>()?;
            match shape {
                Shape::Closure(function) => heap.closure(*function, items)?,
                _ => shape.assemble(items)?,
            }
        }
        Type::List(ty) => {
            let address = words.next()?;
            let length = words.next()? as usize;
            hissho_base::memory::ensure(length, size_of::<Value>()).ok()?;
            let mut items = heap.words(address, length * ty.item.width())?.iter().copied();
            (0..length).map(|_| decode(&mut items, &ty.item, heap)).collect::<Option<Vec<_>>>()?.into()
        }
        Type::Range(..) => List::range(words.next()? as i64, words.next()? as i64).ok()?.into(),
        Type::Set(domain) => {
            let bits: Vec<_> = words.take(domain.words()).collect();
            Value::set(hissho_language::value::ones(&bits).map(|index| domain.get(index)).collect::<Option<Vec<_>>>()?)
        }
        Type::Cells { board, may_be_plain } => {
            let cells = cells_from(words, *board);
            if *may_be_plain && words.next()? == 0 { Value::set(cells.iter().map(Value::from)) } else { cells.into() }
        }
        Type::Grid(board, colours) => {
            let planes: Vec<_> = (0..colours.index_bits()).map(|_| cells_from(words, *board)).collect();
            let code = |cell| planes.iter().rev().fold(0, |code, plane| code << 1 | usize::from(plane.has(cell)));
            Grid::new(*board, (0..board.size()).map(|cell| colours.get(code(cell))).collect::<Option<_>>()?)
                .ok()?
                .into()
        }
        Type::Optional(inner) if words.next()? == 0 => {
            words.take(inner.width()).for_each(drop);
            Value::None
        }
        Type::Optional(inner) => decode(words, inner, heap)?,
        Type::Boxed => heap.boxed(words.next()?)?,
    })
}

fn cells_from(words: &mut dyn Iterator<Item = u64>, board: Board) -> Cells {
    Cells { board, bits: words.take(board.size().div_ceil(64)).collect() }
}

fn collected(collect: Collect, items: impl Iterator<Item = Value>) -> Value {
    if collect == Collect::Set { Value::set(items) } else { Value::list(items) }
}

impl Shape {
    /// The value with these items, unless it is a function.
    pub fn assemble(&self, items: Vec<Value>) -> Option<Value> {
        Some(match self {
            Shape::Tuple => Value::tuple(items),
            Shape::List => items.into(),
            Shape::Bag => Value::set(items),
            Shape::Map(keys) => keys.iter().zip(items).collect::<Map>().into(),
            Shape::Sieve(collect) => collected(*collect, items.iter().filter_map(|slot| slot.items().ok()?.next())),
            Shape::Fraction { .. } => {
                let denominator = items[1].to_int().filter(|&denominator| denominator > 0)?;
                BigRational::new(items[0].to_int()?.into(), denominator.into()).into()
            }
            Shape::Text => hissho_language::builtins::join(items[0].items().ok()?, "").ok()?.into(),
            Shape::Closure(_) => return None,
        })
    }
}
