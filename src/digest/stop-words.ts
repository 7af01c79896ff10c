/** English function words, which say nothing about the subject. */
export const STOP_WORDS = `about above after again against all also although am among an and another any anyone
anything are aren around as at be because been before being below between both but by can cannot could couldn did
didn do does doesn doing don done down during each either else etc even ever every everything few for from further
had has have having he her here hers him his how however if in into is isn it its itself just let ll many may me
might more most much must my neither no none nor not nothing now of off on once one only onto or other others our
ours out over own per please re same shall she should shouldn since so some someone something such than that the
their them then there therefore these they this those though through thus to too under unless until up upon us ve
very via was wasn we were what whatever when where whether which while who whom whose why will with within without
won would yet you your yours yourself`;
