// A number of the type REAL. A double literal would not compile on a device without fp64.
#define LITERAL(digits) PASTE(LITERAL_, REAL)(digits)
#define LITERAL_float(digits) digits##f
#define LITERAL_double(digits) digits
