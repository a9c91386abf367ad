// The kernel for an NVIDIA GPU: a block for each society. AGENTS, ISSUES, WIDTH, RULE and WARPS are set by cuda.py.
//
// A warp draws 32 interactions of its society, one in each lane, and plays them in waves. An interaction joins a wave
// once no earlier one that waits reads what it writes or writes what it reads, so the result is that of the plain loop.

enum { BAYES, HEBBIAN_OPINION, HEBBIAN };
constexpr unsigned ALL = 0xffffffff;
constexpr double SQRT_HALF = 0.7071067811865476, DENSITY_AT_ZERO = 0.3989422804014327;
constexpr double NEGLIGIBLE = -50;  // exp(-50) vanishes beside 1
typedef unsigned long long uint64;

struct Schedule { uint64 key, clock, first_pair, pairs; };
struct Meeting { int receiver, emitter, issue; };
struct Modulation { double f_w, f_mu, suspicion; };
struct Update { double pull, shrink; };

// The arrays of all the societies, laid end to end, as `Population` names them. `products` is room for each Cx.
struct Societies {
    const Schedule* schedules;
    const int2* pairs;
    const int* sides;
    const double *issues, *prejudice;
    double *weights, *covariance, *distrust, *variance, *products;
};

// The stream of schedule.py.
__device__ Meeting draw(const Societies& all, uint64 number) {
    Schedule schedule = all.schedules[blockIdx.x];
    uint64 z = schedule.key + (schedule.clock + number) * 0x9E3779B97F4A7C15ull;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ z >> 27) * 0x94D049BB133111EBull;
    z ^= z >> 31;
    int2 pair = all.pairs[schedule.first_pair + ((z >> 32) * schedule.pairs >> 32)];
    return {pair.x, pair.y, int((z & ALL) * ISSUES >> 32)};
}

// The earlier lanes that this lane's meeting has to wait for.
__device__ unsigned awaited(Meeting own, int lane) {
    unsigned lanes = 0;
#pragma unroll
    for (int other = 0; other < 31; other++) {
        int receiver = __shfl_sync(ALL, own.receiver, other), emitter = __shfl_sync(ALL, own.emitter, other);
        lanes |= unsigned(receiver == own.receiver || receiver == own.emitter || emitter == own.receiver) << other;
    }
    return lanes & ((1u << lane) - 1);
}

// Call `play(meeting, wave)` for each wave in turn, where the bits of `wave` are the lanes that belong to it.
template <typename Play>
__device__ void in_waves(const Societies& all, uint64 start, uint64 stop, Play play) {
    int lane = threadIdx.x % 32;
    for (uint64 first = start; first < stop; first += 32) {
        Meeting meeting = draw(all, first + lane);
        unsigned before = awaited(meeting, lane), waiting = __ballot_sync(ALL, first + lane < stop);
        while (waiting) {
            unsigned wave = __ballot_sync(ALL, !(before & waiting)) & waiting;
            play(meeting, wave);
            waiting &= ~wave;
            __syncthreads();
        }
    }
}

// `modulation` of modulation.py, which explains the algebra. Its tails come from CUDA's own exp and erfcx.
__device__ Modulation modulation(double h_w, double h_mu) {
    bool surprising = h_w * h_mu > 0;
    double log_w = -0.5 * h_w * h_w, log_mu = -0.5 * h_mu * h_mu;
    double lift = surprising ? fmax(NEGLIGIBLE - fmax(log_w, log_mu), 0.0) : 0;
    double gauss_w = exp(log_w + lift), gauss_mu = exp(log_mu + lift);
    double tail_w = 0.5 * gauss_w * erfcx(fabs(h_w) * SQRT_HALF);
    double tail_mu = 0.5 * gauss_mu * erfcx(fabs(h_mu) * SQRT_HALF);
    double agreement = copysign(1 - 2 * tail_w, h_w), suspicion = copysign(1 - 2 * tail_mu, h_mu);
    double evidence = tail_w + tail_mu - 2 * tail_w * tail_mu;
    double scale = -DENSITY_AT_ZERO / (surprising ? evidence : 1 - evidence);
    return {suspicion * gauss_w * scale, agreement * gauss_mu * scale, suspicion};
}

// Move the receiver's distrust, and return the multiples of Cx to add to its w and of (Cx)(Cx)' to add to its C.
__device__ Update respond(
    const Societies& all, Meeting meeting, double stance, double doubt, double claim, double rate
) {
    size_t first = size_t(blockIdx.x) * AGENTS, r = first + meeting.receiver, tie = r * AGENTS + meeting.emitter;
    double mu = all.distrust[tie], v = all.variance[tie];
    double over_gamma = rsqrt(1 + doubt), over_lambda = rsqrt(1 + v), sided = copysign(over_gamma, claim);
    double h_w = stance * sided + all.prejudice[2 * r + all.sides[first + meeting.emitter]], h_mu = mu * over_lambda;

    auto [f_w, f_mu, suspicion] = modulation(h_w, h_mu);
    double f_c = -f_w * (f_w + h_w), f_v = -f_mu * (f_mu + h_mu);
    if (RULE != BAYES) f_w = -rate * suspicion, f_c = 0;
    if (RULE == HEBBIAN) f_mu = -copysign(rate, stance * sided), f_v = 0;

    double reach = v * over_lambda;
    all.distrust[tie] = mu + f_mu * reach;
    all.variance[tie] = v + f_v * reach * reach;
    return {f_w * sided, f_c * over_gamma * over_gamma};
}

#if WARPS == 1

// For a short agenda, written issue by issue: a lane does a whole interaction, on opinions held in shared memory.
extern "C" __global__ void __launch_bounds__(32) advance(Societies all, uint64 start, uint64 stop, double rate) {
    constexpr int SQUARE = WIDTH * WIDTH;
    __shared__ double stances[AGENTS * WIDTH], doubts[AGENTS * SQUARE];
    size_t first = size_t(blockIdx.x) * AGENTS;
    int lane = threadIdx.x;
    for (int k = lane; k < AGENTS * WIDTH; k += 32) stances[k] = all.weights[first * WIDTH + k];
    for (int k = lane; k < AGENTS * SQUARE; k += 32) doubts[k] = all.covariance[first * SQUARE + k];
    __syncthreads();

    in_waves(all, start, stop, [&](Meeting meeting, unsigned wave) {
        if (!(wave >> lane & 1)) return;
        double *m = stances + meeting.receiver * WIDTH, *g = doubts + meeting.receiver * SQUARE, column[WIDTH];
        int p = meeting.issue;
        for (int i = 0; i < WIDTH; i++) column[i] = g[p * WIDTH + i];
        Update update = respond(all, meeting, m[p], g[p * WIDTH + p], stances[meeting.emitter * WIDTH + p], rate);
        for (int i = 0; i < WIDTH; i++) {
            m[i] += update.pull * column[i];
            for (int j = 0; j < WIDTH; j++) g[i * WIDTH + j] += update.shrink * column[i] * column[j];
        }
    });

    for (int k = lane; k < AGENTS * WIDTH; k += 32) all.weights[first * WIDTH + k] = stances[k];
    for (int k = lane; k < AGENTS * SQUARE; k += 32) all.covariance[first * SQUARE + k] = doubts[k];
}

#else

constexpr int ROWS = 16;

__device__ double total(double value) {
    for (int half = 16; half; half /= 2) value += __shfl_xor_sync(ALL, value, half);
    return value;
}

// Deal a wave's meetings to the block's warps, each of which calls `act(meeting, its lane)` with all its threads.
template <typename Act>
__device__ void shared_out(Meeting own, unsigned wave, Act act) {
    int lane = threadIdx.x % 32, rank = __popc(wave & ((1u << lane) - 1));
    for (unsigned mine = wave & __ballot_sync(ALL, rank % WARPS == threadIdx.x / 32); mine; mine &= mine - 1) {
        int from = __ffs(mine) - 1;
        auto its = [&](int value) { return __shfl_sync(ALL, value, from); };
        act(Meeting{its(own.receiver), its(own.emitter), its(own.issue)}, from);
    }
}

// For any agenda: a warp passes over the receiver's covariance, a column in each lane, before the rule and after it.
extern "C" __global__ void __launch_bounds__(32 * WARPS) advance(Societies all, uint64 start, uint64 stop, double rate) {
    __shared__ double stances[32], doubts[32], claims[32];
    __shared__ Update updates[32];
    double *weights = all.weights, *covariance = all.covariance, *products = all.products;
    size_t first = size_t(blockIdx.x) * AGENTS;
    int lane = threadIdx.x % 32;

    in_waves(all, start, stop, [&](Meeting own, unsigned wave) {
        shared_out(own, wave, [&](Meeting meeting, int place) {
            const double* x = all.issues + (size_t(blockIdx.x) * ISSUES + meeting.issue) * WIDTH;
            size_t r = (first + meeting.receiver) * WIDTH, e = (first + meeting.emitter) * WIDTH;
            double stance = 0, doubt = 0, claim = 0;
            for (int j = lane; j < WIDTH; j += 32) {
                double cx = 0;
#pragma unroll 32
                for (int i = 0; i < WIDTH; i++) cx += covariance[(r + i) * WIDTH + j] * x[i];
                stance += weights[r + j] * x[j], doubt += cx * x[j], claim += weights[e + j] * x[j];
                products[r + j] = cx;
            }
            stance = total(stance), doubt = total(doubt), claim = total(claim);
            if (!lane) stances[place] = stance, doubts[place] = doubt, claims[place] = claim;
        });
        __syncthreads();
        if (threadIdx.x < 32 && wave >> lane & 1)
            updates[lane] = respond(all, own, stances[lane], doubts[lane], claims[lane], rate);
        __syncthreads();
        shared_out(own, wave, [&](Meeting meeting, int place) {
            size_t r = (first + meeting.receiver) * WIDTH;
            for (int j = lane; j < WIDTH; j += 32) {
                double along = updates[place].shrink * products[r + j];
                weights[r + j] += updates[place].pull * products[r + j];
                for (int top = 0; top < WIDTH; top += ROWS) {  // all loads first, or each would wait for a store
                    double moved[ROWS], *c = covariance + (r + top) * WIDTH + j;
#pragma unroll
                    for (int i = 0; i < ROWS; i++)
                        if (top + i < WIDTH) moved[i] = c[i * WIDTH] + products[r + top + i] * along;
#pragma unroll
                    for (int i = 0; i < ROWS; i++)
                        if (top + i < WIDTH) c[i * WIDTH] = moved[i];
                }
            }
        });
    });
}

#endif
