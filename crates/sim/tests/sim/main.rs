mod generate;
mod properties;
