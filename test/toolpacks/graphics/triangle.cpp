// Draws an orange triangle on blue, with OpenGL 3.3, in a window titled "Triangle (test)", until it is ended.
#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>
#include <unistd.h>

static void attach(GLuint program, GLenum kind, const char* source) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

int main() {
    Display* display = XOpenDisplay(nullptr);
    if (!display) return 3;
    const int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None};
    int count = 0;
    const GLXFBConfig config = glXChooseFBConfig(display, DefaultScreen(display), wanted, &count)[0];
    const XVisualInfo* visual = glXGetVisualFromFBConfig(display, config);
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes{};
    attributes.colormap = XCreateColormap(display, root, visual->visual, AllocNone);
    const Window window = XCreateWindow(display, root, 0, 0, 160, 120, 0, visual->depth, InputOutput, visual->visual,
                                        CWColormap | CWBorderPixel, &attributes);
    XStoreName(display, window, "Triangle (test)");

    const auto createContext =
        (PFNGLXCREATECONTEXTATTRIBSARBPROC)glXGetProcAddress((const GLubyte*)"glXCreateContextAttribsARB");
    const int version[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 3, None};
    glXMakeCurrent(display, window, createContext(display, config, nullptr, True, version));

    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, R"(#version 330
        const vec2 corners[3] = vec2[](vec2(-0.8, -0.8), vec2(0.8, -0.8), vec2(0, 0.8));
        void main() { gl_Position = vec4(corners[gl_VertexID], 0, 1); })");
    attach(program, GL_FRAGMENT_SHADER, R"(#version 330
        out vec4 colour;
        void main() { colour = vec4(1, 0.4, 0, 1); })");
    glLinkProgram(program);
    glUseProgram(program);
    GLuint vertices = 0;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glClearColor(0, 0, 1, 1);

    for (;;) {
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        // Shown only once the first frame is drawn, so that a screenshot never waits for the shader compiler.
        glFinish();
        XMapWindow(display, window);
        glXSwapBuffers(display, window);
        usleep(20000);
    }
}
