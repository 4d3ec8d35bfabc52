// What one replica was given, and what it must end up with, so that the WASM build can be held to the same.
#pragma once

// Each is a tag, and then what its comment says.
typedef enum trace_step {
    TRACE_BEGIN, // a new replica
    TRACE_CONNECT,
    TRACE_DISCONNECT,
    TRACE_UPDATE,
    TRACE_FRAME,  // a length and that many bytes
    TRACE_STROKE, // one begins, even if its first edit is then refused
    TRACE_EDIT,   // the edit
    TRACE_EXPECT, // a key and its item
    TRACE_STEPS,
} trace_step;
