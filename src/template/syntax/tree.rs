//! A parsed template. Chains are flat, so the depth of the tree is that of its brackets and blocks.

use smol_str::SmolStr;

use crate::template::object::Object;

#[derive(Debug)]
pub struct Template {
    pub body: Vec<Statement>,
    /// Jinja refuses the whole template if one of these is missing, even where it would never be reached.
    pub required: Vec<(Plugin, SmolStr)>,
    /// How many line feeds end the source. Ansible gives a text result as many.
    pub final_newlines: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Filter,
    Test,
}

#[derive(Debug)]
pub enum Statement {
    Output(Expr),
    /// The first branch whose condition holds. `else` is one whose condition is true.
    If(Vec<(Expr, Vec<Statement>)>),
    For(Box<Loop>),
    Set(Target, Expr),
    SetBlock(Target, Vec<Statement>),
}

#[derive(Debug)]
pub struct Loop {
    pub target: Target,
    pub items: Expr,
    pub condition: Option<Expr>,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
    /// Whether the name `loop` occurs inside it.
    pub reads_loop: bool,
}

#[derive(Debug)]
pub enum Target {
    Name(SmolStr),
    Unpacked(Vec<SmolStr>),
    /// A namespace and its attribute.
    Attribute(SmolStr, SmolStr),
}

#[derive(Debug)]
pub enum Expr {
    Literal(Object),
    Name(SmolStr),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Concat(Vec<Expr>),
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    /// The condition, the result if it holds, and the result if not.
    Conditional(Box<[Expr; 3]>),
    Chain(Box<Expr>, Vec<Step>),
}

#[derive(Debug)]
pub enum Step {
    Attribute(SmolStr),
    Item(Expr),
    /// Start, stop and stride, each `none` if it is left out.
    Slice(Box<[Expr; 3]>),
    Call(Call),
    Method(SmolStr, Call),
    Plugin(Plugin, SmolStr, Call),
    /// The `not` of `is not`.
    Not,
}

#[derive(Debug, Default)]
pub struct Call {
    pub positional: Vec<Expr>,
    pub named: Vec<(SmolStr, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

impl Comparison {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            _ => return None,
        })
    }

    /// Tests have a word for each symbol too.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_symbol(match name {
            "eq" => "==",
            "ne" => "!=",
            "lt" => "<",
            "le" => "<=",
            "gt" => ">",
            "ge" => ">=",
            symbol => symbol,
        })
    }
}

impl std::fmt::Display for Plugin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Filter => "filter",
            Self::Test => "test",
        })
    }
}
